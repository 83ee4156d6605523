"""Each bug planted in a copy of the Python peer must fail a case that cites the right rule."""

import re
from fnmatch import fnmatchcase

import peer_copy
import pytest
from looma_interop.cases import all_cases
from looma_interop.runner.case import FAIL, PASS

SEEDS = "sk_seed, pk_seed = random(suite.n), random(suite.n)"
NONCE = "nonce=os.urandom(self.suite.n)"
NEW_BATCH = "Batch.generate(self.credential, self.settings.suite, self.settings.height)"
LIFETIME = "0 < header.valid_to - header.valid_from <= self._max_lifetime"
TIME = "header.valid_from <= now < header.valid_to"
MARK = "self.mark(header, signature.index)"


def signed(text, bits):
    return f"(({text}) + 2**{bits - 1}) % 2**{bits} - 2**{bits - 1}"


def lifetime_in(unit, bits):
    span = signed(f"(header.valid_to - header.valid_from) * {unit}", bits)
    return f"header.valid_from < header.valid_to and {span} <= self._max_lifetime * {unit}"


# name: (the file, its text, the text in its place, the scenarios, the rule that each must cite)
FRESHNESS = {
    "a new batch only changes its epoch": (
        "identity.py",
        NEW_BATCH,
        f"(old := self._batch) and old.with_header(epoch=old.header.epoch + 1) or {NEW_BATCH}",
        "*fresh/across-batches/*-n32-*",
        "fresh-seeds",
    ),
    "each start has the same seeds": (
        "identity.py",
        NEW_BATCH,
        NEW_BATCH[:-1]
        + ", random=vars(self).setdefault('r', __import__('random').Random(1)).randbytes)",
        "*fresh/across-restarts/*",
        "fresh-(seeds|key)",  # Within one second, the whole batch is the same.
    ),
    "sk_seed is never drawn": (
        "batch.py",
        SEEDS,
        "sk_seed, pk_seed = bytes(suite.n), random(suite.n)",
        "*fresh/across-batches/*-n32-*",
        "fresh-seeds",
    ),
    "sk_seed is pk_seed": (
        "batch.py",
        SEEDS,
        "sk_seed = pk_seed = random(suite.n)",
        "*fresh/across-batches/*-w16",
        "fresh-seeds",
    ),
    "pk_seed has 8 random bytes": (
        "batch.py",
        SEEDS,
        "sk_seed, pk_seed = random(suite.n), random(8) + bytes(suite.n - 8)",
        "*fresh/across-batches/*-n16-w4",
        "fresh-seeds",
    ),
    "the keys of a batch share their secrets": (
        "wots.py",
        "(WOTS_PRF, index, chain, 0)",
        "(WOTS_PRF, 0, chain, 0)",
        "*fresh/*-signatures",
        "fresh-key",
    ),
    "the nonce is zero": (
        "batch.py",
        NONCE,
        "nonce=bytes(self.suite.n)",
        "*fresh/across-batches/*-n32-*",
        "fresh-nonce",
    ),
    "the nonce is the time": (
        "batch.py",
        NONCE,
        "nonce=uint(self.suite.n, time.time_ns())",
        "*fresh/across-batches/*-n32-*",
        "fresh-nonce",
    ),
    "signer_id is constant": (
        "batch.py",
        "signer_id=random(8)",
        "signer_id=bytes(8)",
        "*fresh/across-restarts/after-exit",
        "fresh-signer",
    ),
    "a key is spent only if its handshake succeeds": (
        "endpoint.py",
        "    with _closing(server.channel):\n        server.run()",
        "    with _closing(server.channel):\n        try: server.run()\n"
        "        except FAILURES: identity._next_index -= 1; raise",
        "fresh/after-a-failed-handshake/client=runner*",
        "fresh-key",
    ),
}
SIZES = {
    "keys are made with an index of 10 bits": (
        "batch.py",
        "wots.leaf(suite, hasher, sk_seed, i)",
        "wots.leaf(suite, hasher, sk_seed, i % 1024)",
        "no-tls/fresh/height-12",
        "fresh-key",
    ),
    "the filter grows without a limit": (
        "hint.py",
        "batch_ids[: 8 * MAX_BLOOM // BITS_PER_BATCH]",
        "batch_ids",
        "hint/more-batches-than-fit-a-filter",
        "hint-syntax",
    ),
    "the signer counts in a byte": (
        "identity.py",
        "self._next_index - 1, type_",
        "(self._next_index - 1) % 256, type_",
        "no-tls/fresh/*-signatures",
        "fresh-key",
    ),
    "marks are one 64-bit word, and the shift wraps": (
        "verifier.py",
        MARK,
        "self.mark(header, signature.index % 64)",
        "*/high-indexes/*",
        "v6-mark",
    ),
    "marks are one 64-bit word, and the shift gives zero": (
        "verifier.py",
        MARK,
        f"signature.index < 64 and {MARK}",
        "*/high-indexes/*",
        "v6-mark",
    ),
    "marks have room for the default height alone": (
        "verifier.py",
        MARK,
        f"signature.index < 1024 and {MARK}",
        "*/high-indexes/hit",
        "v6-mark",
    ),
    "only the latest 64 batches keep their marks": (
        "verifier.py",
        "marks.add(index)",
        "marks.add(index); self.marks = dict(list(self.marks.items())[-64:])",
        "*/marks-outlast-many-batches",
        "marks-keep",
    ),
    "a record clears the marks": (
        "verifier.py",
        "record.header.batch_id] = record",
        "record.header.batch_id] = record; self.marks.pop(record.header, None)",
        "*/a-record-clears-no-mark",
        "marks-keep",
    ),
    "the cache holds one batch for each owner": (
        "verifier.py",
        "self._cache[record.header.owner_id, record.header.batch_id] = record",
        "self._cache = {(record.header.owner_id, record.header.batch_id): record}",
        "no-tls/record/accepted/several-of-one-owner",
        "record-accept",
    ),
    "the default quota is small": (
        "verifier.py",
        "self._quota = quota",
        "self._quota = quota or 16",
        "*/least-quota",
        "quota-least",
    ),
}
INTEGERS = {
    **{
        f"lifetimes are {name}": (
            "verifier.py",
            LIFETIME,
            lifetime_in(unit, bits),
            f"*step4/lifetime-wraps/{name}*",
            "v4-lifetime",
        )
        for name, unit, bits in (
            ("int64-nanoseconds", 10**9, 64),
            ("int64-microseconds", 10**6, 64),
            ("int64-milliseconds", 10**3, 64),
            ("uint32-milliseconds", 10**3, 32),
            ("int32", 1, 32),
        )
    },
    "a record's lifetime is in nanoseconds": (
        "verifier.py",
        LIFETIME,
        lifetime_in(10**9, 64),
        "*record/lifetime-wraps/int64-nanoseconds*",
        "record-lifetime",
    ),
    "a record's end is a signed number": (
        "verifier.py",
        "self._clock() < header.valid_to, ",
        f"self._clock() < {signed('header.valid_to', 64)}, ",
        "*record/accepted/dated-far-ahead",
        "integers",
    ),
    "times are cut to 32 bits": (
        "verifier.py",
        TIME,
        "header.valid_from % 2**32 <= now < header.valid_to % 2**32",
        "*/time-wraps/uint32",
        "v4-time",
    ),
    "times are signed nanoseconds": (
        "verifier.py",
        TIME,
        f"{signed('header.valid_from * 10**9', 64)} <= now * 10**9 and now < header.valid_to",
        "*/time-wraps/int64-nanoseconds*",
        "v4-time",
    ),
    "the epoch is a double": (
        "header.py",
        "epoch=reader.uint(8)",
        "epoch=min(int(float(reader.uint(8))), 2**64 - 1)",
        "*/any-epoch/*",
        "integers",
    ),
    "the index is 16 bits": (
        "signature.py",
        "self.pk_id[16:20]",
        "self.pk_id[18:20]",
        "*/index-cut-short/*",
        "v3-index",
    ),
    "a length is a signed 16-bit number": (
        "wire.py",
        "return self.take(self.uint(width))",
        "n = self.uint(width); self.check(width != 2 or n < 2**15, '<0'); return self.take(n)",
        "no-tls/*/sig-lt-of-32-kib",
        "v5-sig-lt",
    ),
}
ONE_FAULT = {
    "the suite is not compared": (
        "verifier.py",
        "header.suite == suite.scheme",
        "True",
        "*step3/*-suite*",
        "v3-suite",
    ),
    "the index is not bounded": (
        "verifier.py",
        "signature.index < 1 << header.height",
        "True",
        "*step3/index-outside/[!h]*",
        "v3-index",
    ),
}
# The case is about something else, and must still cite what is broken.
ELSEWHERE = {
    "the digest lacks its label": (
        "signature.py",
        'b"LoomaSig"',
        'b""',
        "hint/all-zeros/in-client-hello",
        "v5-root",
    ),
    "a miss is sent as dual": (
        "signature.py",
        "else Type.MISS",
        "else Type.DUAL",
        "real-peer/grease",
        "choose-type",
    ),
    "the client never retries": (
        "endpoint.py",
        "if not allows_retry(failure)",
        "if True",
        "signature/step4/expired/client=altered*",
        "retry-once",
    ),
    "the answer is no word of the contract": (
        "shim.py",
        '    return "ok"',
        '    return "done"',
        "real-peer/grease",
        "shim",
    ),
}
BUGS = FRESHNESS | SIZES | INTEGERS | ONE_FAULT | ELSEWHERE


def results(bench, folder, sources, glob):
    subject = peer_copy.implementation(peer_copy.load(folder, sources))
    cases = all_cases([subject], None)
    chosen = [it for it in cases if fnmatchcase(it.scenario, glob) or fnmatchcase(it.name, glob)]
    assert chosen
    return [bench.run(case) for case in chosen]


def test_copy_without_a_bug_passes(bench, tmp_path):
    assert {it.verdict for it in results(bench, tmp_path, {}, "*fresh/across-*")} == {PASS}


@pytest.mark.parametrize("bug", BUGS)
def test_bug_fails_its_cases_under_the_rule_that_it_breaks(bench, tmp_path, bug):
    file, old, new, glob, rule = BUGS[bug]
    text = (peer_copy.PEER / file).read_text()
    assert text.count(old) == 1
    for result in results(bench, tmp_path, {file: text.replace(old, new)}, glob):
        assert result.verdict == FAIL, result.case.name
        assert re.search(rf"rule: +\[{rule}\]", result.message), result.message
