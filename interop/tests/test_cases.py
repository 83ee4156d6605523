"""The cases are well named, and each rule taken out of the Python peer makes one of them fail."""

import re
import socket
import struct
from fnmatch import fnmatchcase

import pytest
from looma_interop.cases import all_cases
from looma_interop.peer import endpoint, identity, messages, server, verifier, wire
from looma_interop.peer.batch import Batch
from looma_interop.peer.channel import Channel, Content, encode_alert
from looma_interop.peer.rules import Rule
from looma_interop.runner.case import FAIL
from looma_interop.runner.cite import PAGE, rules_of_page
from looma_interop.runner.party import PYTHON

CASES = all_cases([PYTHON], None)
# The shim contract has no option for these. The vectors have a stateless verifier.
UNTESTED = {
    *("verify-stateless", "fresh-copy", "filter-hot", "lifetime-leeway", "opt-in", "tags-no-retry"),
    "record-collision",  # It takes 2^64 work.
}
CITED_BY_THE_RUNNER = {
    *(Rule.SHIM, Rule.KEYDIST, Rule.FRESH_NONCE, Rule.FRESH_SIGNER),
    Rule.HINT_PLACE,
}
# The peer cannot go on without these.
NOT_ONE_CHECK = (Rule.V4_CACHED, Rule.RECORD_SYNTAX, Rule.RECORD_CHAIN, Rule.RECORD_ACCEPT)
CHECKS = [it for it in Rule if re.match("v[3-6]|record-", it) and it not in NOT_ONE_CHECK]
# Those that are aimed at another bug than a missing check, or cannot have one fault alone.
SECOND_FAULT = ("index-cut-short", "index-outside/hit/client", "/other-owner/", "negative-lifetime")


def verdicts(bench, glob):
    return {bench.run(case).verdict for case in CASES if fnmatchcase(case.scenario, glob)}


def test_case_names_are_unique():
    assert len({case.name for case in CASES}) == len(CASES)


def test_every_rule_is_on_the_page_and_every_rule_on_the_page_has_a_case():
    on_the_page = set(rules_of_page())
    assert set(Rule) - {Rule.SHIM, Rule.KEYDIST} == on_the_page - UNTESTED
    assert set(Rule) - {case.rule for case in CASES} <= CITED_BY_THE_RUNNER


def test_every_must_should_and_may_on_the_page_has_a_label():
    unlabelled = re.sub(r"(?m)^- \*\*\[.*(\n  .*)*", "", PAGE.read_text())
    assert re.findall(r".*\b(?:MUST|SHOULD|MAY)\b(.{12})", unlabelled) == [
        " are RFC 211",
        " refuse a re",  # Its checks follow, each with a label.
    ]


def without(monkeypatch, rule):
    """Takes a rule's checks out of the peer, on both sides."""
    original = wire.require

    def lenient(condition, alert, reason, broken=Rule.TLS):
        original(condition or broken == rule, alert, reason, broken)

    for module in (wire, identity, messages):
        monkeypatch.setattr(module, "require", lenient)


def refusals_under(rule):
    """The cases without TLS that have nothing but a refusal under this rule."""
    cases = [case for case in CASES if case.rule == rule and case.family == "no-tls"]
    assert cases
    return [case for case in cases if not any(word in case.name for word in SECOND_FAULT)]


@pytest.mark.parametrize("rule", CHECKS)
def test_refusal_has_one_fault_so_a_verifier_without_that_check_accepts(bench, monkeypatch, rule):
    without(monkeypatch, rule)
    for case in refusals_under(rule):
        message = bench.run(case).message
        assert f"rule:     [{rule}]" in message, case.name
        assert "came:     ok" in message or "before-step4" in case.name, message


@pytest.mark.parametrize(
    ("rule", "glob"),
    [
        (Rule.V1_SCHEME, "signature/step1/other-suite*"),
        (Rule.V2_SIGNATURE, "signature/step2/unknown-type/*"),
        (Rule.V2_SIGNATURE, "signature/step2/byte-long/hit"),
        (Rule.V2_SIGNATURE, "signature/step2/short-nonce/*"),
        (Rule.V2_HEADER, "signature/step2/header-version"),
        (Rule.V2_HEADER, "signature/step2/height-over-the-limit"),
        (Rule.V2_HEADER, "signature/step2/long-group-id"),
        (Rule.PLAIN, "signature/plain/altered"),
        (Rule.RECORD_SYNTAX, "record/byte-long"),
        (Rule.HINT_SYNTAX, "hint/malformed/too-many-probes/*"),
        (Rule.HINT_SYNTAX, "hint/malformed/filter-too-long/*"),
        (Rule.HINT_SYNTAX, "tags/malformed/too-many-*"),
        (Rule.MARKER_SYNTAX, "marker/request-not-empty"),
        (Rule.CHOOSE_SCHEME, "real-peer/looma-offered-without-the-plain-scheme"),
    ],
)
def test_case_notices_a_missing_check(bench, monkeypatch, rule, glob):
    without(monkeypatch, rule)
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
