"""The cases are well named, and each rule taken out of the Python peer makes one of them fail."""

import re
import socket
import struct
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from looma_interop.cases import all_cases
from looma_interop.peer import endpoint, identity, server, verifier, wire
from looma_interop.peer.batch import Batch
from looma_interop.peer.channel import Channel, Content, encode_alert
from looma_interop.runner.case import FAIL
from looma_interop.runner.party import PYTHON

CASES = all_cases([PYTHON], None)


def verdicts(bench, glob):
    return {bench.run(case).verdict for case in CASES if fnmatchcase(case.scenario, glob)}


def test_case_names_are_unique():
    assert len({case.name for case in CASES}) == len(CASES)


def test_every_clause_is_a_heading_of_the_protocol():
    page = (Path(__file__).resolve().parents[2] / "docs/protocol.md").read_text()
    headings = {title.lower().replace(" ", "-") for title in re.findall("(?m)^#+ (.*)", page)}
    assert {case.clause for case in CASES} <= headings


@pytest.mark.parametrize(
    ("rule", "glob"),
    [
        ("was not offered", "signature/step1/other-suite*"),
        ("has type", "signature/step2/unknown-type/*"),
        ("trailing bytes", "signature/step2/byte-long/hit"),
        ("bytes of nonce", "signature/step2/short-nonce/*"),
        ("has version", "signature/step2/header-version"),
        ("has height", "signature/step2/height-over-the-limit"),
        ("too long a group_id", "signature/step2/long-group-id"),
        ("another owner's", "signature/step3/header-names-another-owner"),
        ("batch_id is not", "signature/step3/batch-id-not-the-headers"),
        ("not valid now", "signature/step4/expired"),
        ("not valid now", "signature/step4/not-yet-valid"),
        ("lives too long", "signature/step4/lifetime-over-the-limit"),
        ("quota", "signature/step4/owner-over-quota"),
        ("lead to the root", "signature/step5/altered-path/dual"),
        ("not the cached leaf", "signature/step5/altered-nonce/hit"),
        ("sig_lt is wrong", "signature/step5/altered-sig-lt/miss"),
        ("used before", "signature/step6/key-used-twice/hit-then-miss"),
        ("bad plain signature", "signature/plain/altered"),
        ("owner_id is not", "record/signed-by-another-owner"),
        ("sig_lt is wrong", "record/altered-sig-lt"),
        ("has expired", "record/expired"),
        ("the lifetime is", "record/lifetime-over-the-limit"),
        ("rebuild the root", "record/leaves-do-not*"),
        ("probes", "hint/malformed/too-many-probes/*"),
        ("has a filter of", "hint/malformed/filter-too-long/*"),
        ("is not offered", "real-peer/looma-offered-without-the-plain-scheme"),
    ],
)
def test_case_notices_a_missing_check(bench, monkeypatch, rule, glob):
    original = wire.require

    def lenient(condition, alert, reason):
        original(condition or rule in reason, alert, reason)

    for module in (wire, verifier, identity):
        monkeypatch.setattr(module, "require", lenient)
    assert verdicts(bench, glob) == {FAIL}


def test_case_notices_data_sent_again(bench, monkeypatch):
    monkeypatch.setattr(endpoint, "allows_retry", lambda _: True)
    assert verdicts(bench, "recovery/data-not-sent-again-after/*") == {FAIL}


def test_case_notices_hits_after_the_retry(bench, monkeypatch):
    monkeypatch.setattr(identity.Identity, "stop_hits", lambda _: None)
    assert verdicts(bench, "recovery/no-more-hits*") == {FAIL}


def test_case_notices_a_server_that_resets_after_its_alert(bench, monkeypatch):
    def abort(channel, alert):
        if alert is not None:
            channel.send(Content.ALERT, encode_alert(alert))
        channel.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    monkeypatch.setattr(Channel, "close", abort)
    (case,) = (case for case in CASES if "server-drains" in case.name)
    assert "server reset: yes" in bench.run(case).message


def test_case_notices_resumption_that_skips_client_authentication(bench, monkeypatch):
    monkeypatch.setattr(server.Server, "may_resume", lambda _: True)
    assert verdicts(bench, "real-peer/resumption/tickets/[mn]*") == {FAIL}


def test_case_notices_a_signer_that_uses_a_key_twice(bench, monkeypatch):
    original = Batch.sign
    monkeypatch.setattr(Batch, "sign", lambda batch, _, *rest: original(batch, 0, *rest))
    monkeypatch.setattr(verifier.Verifier, "mark", lambda *_: None)
    assert verdicts(bench, "real-peer/more-handshakes-than-keys") == {FAIL}
