"""`make tamarin-mutants` succeeds only when each mutant is noticed or listed."""

import json

import pytest

RULES = """rule step:
  [ In(x), Fr(~y)[no_precomp] ] --[ Equal(x, ~y) ]-> [ Out(x) ]
"""
PLAN = """[changes.mute]
file = "rules.spthy"
edits = [["Out(x)", ""]]
[survivors]
"step: In(*" = "No matter."
"""
FALSIFIED = "falsified - found trace"


@pytest.fixture
def model(project):
    (project.root / "model").mkdir()
    (project.root / "model/rules.spthy").write_text(RULES)
    (project.root / "mutants.toml").write_text(PLAN)
    project.edit("theories/sound.spthy", "../parts.spthy", "../model/rules.spthy")
    return project


def test_each_premise_action_and_change_is_tried_and_its_finder_recorded(model):
    model.script(goal=FALSIFIED)
    said = model.succeeds("mutants", "--record")
    assert "4 mutants: 3 change a verdict, 0 are ill-formed, and 1 are listed" in said
    record = json.loads((model.root / "mutants.json").read_text())
    assert {name: finder[:2] for name, finder in record.items()} == {
        name: ["sound", "goal"] for name in ("step: Fr(~y)", "step: Equal(x, ~y)", "mute")
    }
    assert "3 change a verdict" in model.succeeds("check-mutants")
    model.edit("theories/sound.spthy", 'goal: "T"', 'goal: "F"')
    assert "stale for 3 mutants" in model.fails("check-mutants")


def test_mutant_with_no_recorded_result_fails_the_check(model):
    model.script(goal=FALSIFIED)
    model.succeeds("mutants", "--mutant", "step: *", "--record")
    assert "stale for 1 mutants, such as mute" in model.fails("check-mutants")


def test_prover_is_given_the_rule_without_that_one_fact(model):
    model.script(first=FALSIFIED)
    model.succeeds("mutants", "--mutant", "step: Fr*")
    mutated = (model.root / "build/tamarin-mutant/model/rules.spthy").read_text()
    assert mutated.split() == RULES.replace(", Fr(~y)[no_precomp]", "").split()
    assert (model.root / "model/rules.spthy").read_text() == RULES


@pytest.mark.parametrize("answer", ["verified", "analysis incomplete"])
def test_mutant_that_changes_no_verdict_fails_the_run(model, answer):
    model.script(goal=answer)
    assert "with its reason:\n  mute" in model.fails("mutants", "--mutant", "mute")


def test_mutant_that_only_a_search_refutes_is_noticed(model):
    (model.root / "searches").mkdir()
    search = 'theory bounded begin\n#include "../model/rules.spthy"\nlemma sought: "T"\nend\n'
    (model.root / "searches/bounded.spthy").write_text(search)
    model.script(sought=FALSIFIED)
    assert "mute: bounded/sought" in model.succeeds("mutants", "--mutant", "mute", "--record")


def test_ill_formed_mutant_is_counted_apart(model):
    model.script(echo="WARNING")
    assert "0 change a verdict, 1 are ill-formed" in model.succeeds("mutants", "--mutant", "mute")


def test_crash_of_the_prover_notices_nothing(model):
    model.script(first="crash")
    assert "failed with status 3" in model.fails("mutants", "--mutant", "mute")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("Out(x)", "Out(z)", "must occur exactly once"),
        ("step: In(*", "gone: *", "there is no such mutant"),
        ("[survivors]", "[survivors", "cannot read mutants.toml"),
    ],
)
def test_plan_that_does_not_fit_the_model_is_refused(model, old, new, complaint):
    model.edit("mutants.toml", old, new)
    assert complaint in model.fails("check-mutants")
