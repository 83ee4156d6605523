"""Removes each check of the spec's verifier in turn, and requires some vector to notice.

A copy of the spec is built once, with a switch on every check; the variable FAULT throws one.
A vector notices only through the line protocol, so through a verdict, an alert or a crash.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest
from looma_interop.vectors.check import run_case
from looma_interop.vectors.command import COMMITTED
from looma_interop.vectors.driver import Driver
from looma_interop.vectors.files import load

SPEC = Path(__file__).resolve().parents[2] / "spec"
COPY = Path("build/spec/faulty-source")
FAULTY_DRIVER = ["build/spec/debug/looma-spec-faulty", "driver"]

# Every call of `require` is found by itself. These are the rules that have another form:
# name: (file, the text in the spec, the text in its place, the flag of the cases to try).
OTHER_FAULTS = {
    "type 3 is read as dual": (
        "signature.rs",
        "SignatureType::from_code(code as u8)",
        "SignatureType::from_code(if FAULT && code == 3 { 0 } else { code as u8 })",
        "UnknownType",
    ),
    "an unknown suite is read as the default": (
        "header.rs",
        "Suite::from_scheme(scheme as u16)",
        "Suite::from_scheme(scheme as u16).or(FAULT.then_some(Suite::N32W4))",
        "HeaderSuite",
    ),
    "a field may run past the end": (
        "wire.rs",
        "if len <= input.len() {",
        "let len = if FAULT { len.min(input.len()) } else { len }; if len <= input.len() {",
        "Truncated",
    ),
    "a record's chain is not validated": (
        "../pki/src/validate.rs",
        "condition.then_some(())",
        "(condition || FAULT).then_some(())",
        "ChainInvalid",
    ),
    "any sig_lt passes for a cached header": (
        "verifier.rs",
        "view.sig_lt == Some(signature.sig_lt)",
        "(FAULT || view.sig_lt == Some(signature.sig_lt))",
        "LongTermSignature",
    ),
    "a cached batch's path is not climbed": (
        "verifier.rs",
        "root == header.root",
        "root == header.root || (FAULT && view.leaves.is_some())",
        "RootMismatch",
    ),
    "only part of the root is compared": (
        "verifier.rs",
        "Refusal::RootMismatch)?",
        "Refusal::RootMismatch).or_else(|why| "
        "if FAULT && root[..n - 1] == header.root[..n - 1] { Ok(()) } else { Err(why) })?",
        "RootMismatch",
    ),
    "valid_to is still valid": (
        "verifier.rs",
        "context.now < header.valid_to",
        "context.now - (FAULT as u64) < header.valid_to",
        "Expired",
    ),
    "a hit skips step 3 on the cached header": (
        "verifier.rs",
        "check_binding::<C>(context, signature, &header, encoded)?;",
        "if !(FAULT && is_hit) { check_binding::<C>(context, signature, &header, encoded)?; }",
        "IndexOutsideBatch",
    ),
    "a hit skips the time and the quota": (
        "verifier.rs",
        "check_usable(context, &header, view.quota_allows)?;",
        "if !(FAULT && is_hit) { check_usable(context, &header, view.quota_allows)?; }",
        "Expired",
    ),
    "eviction drops the marks": (
        "cache.rs",
        "self.entries[at].leaves = None;",
        "self.entries[at].leaves = None; if FAULT { self.marks.clear(); }",
        "KeyReused",
    ),
    "a record clears the marks": (
        "cache.rs",
        "self.entries[at].leaves = Some(record.leaves.to_vec());",
        "self.entries[at].leaves = Some(record.leaves.to_vec());if FAULT { self.marks.clear(); }",
        "KeyReused",
    ),
    "owners share one quota": (
        "marks.rs",
        "row.owner_id == *owner_id && now",
        "(FAULT || row.owner_id == *owner_id) && now",
        "OverQuota",
    ),
    "expired batches count against the quota": (
        "marks.rs",
        "now < row.valid_to",
        "(FAULT || now < row.valid_to)",
        "OverQuota",
    ),
    "the quota refuses a marked batch": (
        "marks.rs",
        "is_marked || marked < quota",
        "(!FAULT && is_marked) || marked < quota",
        "OverQuota",
    ),
}

# Without these a later check refuses the same record: nothing empty is a signature or certificate.
IMPLIED = "EmptyField"


def checks():
    """(file:line, reason) for each call of `require`."""
    for path in sorted((SPEC / "src").glob("*.rs")):
        text = path.read_text()
        for call in re.finditer(r"(?<!fn )\brequire\(.*?Refusal::(\w+)", text, re.DOTALL):
            yield f"{path.name}:{text.count(chr(10), 0, call.start()) + 1}", call[1]


FAULTS = [(place, reason) for place, reason in checks() if reason != IMPLIED]
FAULTS += [(name, fault[3]) for name, fault in OTHER_FAULTS.items()]


def faulty_sources():
    paths = [path for path in SPEC.rglob("*") if path.suffix in (".rs", ".toml", ".lock")]
    sources = {path: path.read_text() for path in paths}

    # No edit adds a line above a check, so the places stay those of the original.
    def edit(name, old, new):
        path = (SPEC / "src" / name).resolve()
        assert sources[path].count(old) == 1, f"{name} no longer has `{old}` once"
        sources[path] = sources[path].replace(old, new)

    def switch(name):
        return f'std::env::var("FAULT").is_ok_and(|it| it == {name})'

    place = 'std::format!("{}:{}", at.file().trim_start_matches("src/"), at.line())'
    edit("lib.rs", "extern crate alloc;", "extern crate alloc; extern crate std;")
    edit("refusal.rs", "pub fn require(", "#[track_caller] pub fn require(")
    edit(
        "refusal.rs",
        "if condition {",
        f"let at = core::panic::Location::caller(); if condition || {switch(place)} {{",
    )
    for name, (file, old, new, _) in OTHER_FAULTS.items():
        edit(file, old, new.replace("FAULT", switch(f'"{name}"')))

    # Another version and name keep its build products apart from the real ones beside them.
    edit("../Cargo.toml", '\nversion = "', '\nversion = "10')
    binary = '[[bin]]\nname = "looma-spec-faulty"\npath = "src/main.rs"\n\n[dependencies]'
    edit("../vectors/Cargo.toml", "[dependencies]", binary)
    return sources


@pytest.fixture(scope="module")
def cases():
    for path, text in faulty_sources().items():
        copy = COPY / path.relative_to(SPEC)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not copy.exists() or copy.read_text() != text:
            copy.write_text(text)
    build = [os.environ.get("CARGO", "cargo"), "build", "--offline", "--quiet", "--workspace"]
    build += ["--bin", "looma-spec-faulty", "--manifest-path", COPY / "Cargo.toml"]
    subprocess.run([*build, "--target-dir", "build/spec"], check=True)
    return [case for file in load([COMMITTED]) for case in file.cases if case.flags]


def noticed(cases):
    driver = Driver(FAULTY_DRIVER, timeout=120)
    try:
        return any(run_case(driver, case).result != "pass" for case in cases)
    finally:
        driver.close()


def test_copy_passes_while_no_switch_is_thrown(cases, monkeypatch):
    monkeypatch.delenv("FAULT", raising=False)
    assert len(FAULTS) > 45
    assert not noticed(cases)


@pytest.mark.parametrize(("fault", "reason"), FAULTS)
def test_some_vector_notices_the_fault(cases, monkeypatch, fault, reason):
    monkeypatch.setenv("FAULT", fault)
    assert noticed(case for case in cases if reason in case.flags)
