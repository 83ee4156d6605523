"""Conventions of the shipped theories that no verdict would show to be broken."""

import re
from pathlib import Path

import pytest
from runner.theory import FALSIFIED, load_theories, load_theory, without_comments

TOP = Path(__file__).parents[2]
THEORIES = load_theories(TOP / "tamarin/theories")
LEMMAS = [lemma for theory in THEORIES for lemma in theory.lemmas]
MANUAL = (TOP / "docs/tamarin.md").read_text() + (TOP / "tamarin/README.md").read_text()


def weakenings():
    model = "".join(path.read_text() for path in TOP.glob("tamarin/model/*.spthy"))
    return set(re.findall(r"(?m)^#ifdef (\w+)$", model))


def declared(kind, folder):
    text = without_comments("".join(path.read_text() for path in folder.glob("*.spthy")))
    return re.findall(rf"^{kind} (\w+)", text, re.MULTILINE)


@pytest.mark.parametrize("theory", THEORIES, ids=lambda theory: theory.name)
def test_no_property_is_proved_under_a_search_bound(theory):
    bounded = "bounds.spthy" in theory.code or "restriction" in theory.path.read_text()
    assert not (bounded and any(lemma.is_property for lemma in theory.lemmas))


def test_every_property_is_falsified_word_for_word_by_some_variant():
    proved = {(lemma.name, lemma.formula) for lemma in LEMMAS if lemma.is_property}
    falsified = {(lemma.name, lemma.formula) for lemma in LEMMAS if lemma.expected == FALSIFIED}
    assert proved == falsified


@pytest.mark.parametrize("path", sorted(TOP.glob("tamarin/searches/*.spthy")), ids=lambda p: p.stem)
def test_search_is_for_lemmas_that_are_proved_of_the_same_rules(path):
    search = load_theory(path)
    (whole,) = (theory for theory in THEORIES if theory.name == "handshake")
    assert set(search.lemmas) <= set(whole.lemmas)
    assert not weakenings() & set(re.findall(r"#define (\w+)", search.code))


def test_each_variant_has_one_weakening_and_each_weakening_has_an_attack():
    attacked = set()
    for theory in THEORIES:
        flags = weakenings() & set(re.findall(r"#define (\w+)", theory.code))
        if any(lemma.expected == FALSIFIED for lemma in theory.lemmas):
            assert len(flags) == 1, theory.name
        if theory.name.startswith("attack_"):
            attacked |= flags
    assert attacked == weakenings()


def test_manual_names_every_property_attack_and_restriction():
    names = [theory.name for theory in THEORIES if not theory.name.startswith("control")]
    names += [lemma.name for lemma in LEMMAS if lemma.is_property]
    names += declared("restriction", TOP / "tamarin/model")
    assert [name for name in names if f"`{name.removeprefix('attack_')}`" not in MANUAL] == []


def test_every_function_in_the_map_of_rules_is_in_the_spec():
    cited = re.findall(r"(\w+)::(\w+)", (TOP / "tamarin/model/looma.spthy").read_text())
    assert cited
    for module, function in cited:
        source = "".join(path.read_text() for path in TOP.glob(f"spec/**/{module}.rs"))
        assert re.search(rf"\bfn {function}\b", source), f"{module}::{function}"
