"""Conventions of the shipped theories that no verdict would show to be broken."""

import re
from pathlib import Path

import pytest
from runner.theory import FALSIFIED, load_theories, without_comments

TOP = Path(__file__).parents[2]
THEORIES = load_theories(TOP / "tamarin/theories")
MANUAL = (TOP / "docs/tamarin.md").read_text()


def declared(kind, folder):
    text = without_comments("".join(path.read_text() for path in folder.glob("*.spthy")))
    return re.findall(rf"^{kind} (\w+)", text, re.MULTILINE)


@pytest.mark.parametrize("theory", THEORIES, ids=lambda theory: theory.name)
def test_no_property_is_proved_under_a_search_bound(theory):
    text = theory.path.read_text()
    bounded = "bounds.spthy" in text or "restriction" in text
    properties = [
        lemma.name
        for lemma in theory.lemmas
        if lemma.expected != FALSIFIED and f"{lemma.name}: exists-trace" not in text
    ]
    assert not (bounded and properties)


def test_manual_names_every_theory_lemma_rule_and_restriction():
    names = [theory.name for theory in THEORIES]
    names += [lemma.name for theory in THEORIES for lemma in theory.lemmas]
    names += declared("(?:rule|restriction)", TOP / "tamarin/model")
    assert [name for name in names if f"`{name}`" not in MANUAL] == []


def test_every_function_in_the_map_of_rules_is_in_the_spec():
    cited = re.findall(r"`(\w+)::(\w+)`", MANUAL)
    assert cited
    for module, function in cited:
        source = "".join(path.read_text() for path in TOP.glob(f"spec/**/{module}.rs"))
        assert re.search(rf"\bfn {function}\b", source), f"{module}::{function}"
