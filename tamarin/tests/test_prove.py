"""`make tamarin` succeeds only when the prover has settled every lemma as expected."""

import os
import subprocess
import sys

import pytest

SOUND = "theories/sound.spthy"


def test_whole_run_shows_progress_and_lists_every_verdict(project):
    assert "[4/4]" in project.succeeds("prove")
    rows = project.rows()
    assert all(row.pop("seconds") >= 0 for row in rows)
    assert rows == [
        {"theory": theory, "lemma": lemma, "expected": verdict, "verdict": verdict, "steps": 7}
        for theory, lemma, verdict in [
            ("broken", "attacked", "falsified"),
            ("sound", "first", "verified"),
            ("sound", "helper", "verified"),
            ("sound", "goal", "verified"),
        ]
    ]


def test_missing_prover_gives_the_install_line_and_leaves_no_old_verdicts(project):
    project.succeeds("prove")
    project.prover.unlink()
    assert "brew install tamarin-prover/tap/tamarin-prover" in project.fails("prove")
    assert not (project.root / "build/tamarin.json").exists()


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ({"goal": "falsified - found trace"}, "sound/goal: falsified, not verified"),
        ({"goal": "falsified - no trace found"}, "sound/goal: falsified, not verified"),
        ({"attacked": "verified"}, "broken/attacked: verified, not falsified"),
        ({"goal": "analysis incomplete"}, "sound/goal: analysis incomplete"),
        ({"goal": "silent"}, "sound/goal: the prover gave no verdict"),
        ({"goal": "crash"}, "sound/goal: the prover failed with status 3"),
        ({"echo": "WARNING: 1 wellformedness check failed!"}, "sound: not well-formed"),
        ({"wellformedness": ""}, "sound: not well-formed"),
        ({"echo": 'lemma hidden [reuse]: "F"'}, "read different lemmas"),
    ],
)
def test_anything_but_the_expected_verdict_fails_and_is_not_recorded(project, script, complaint):
    project.script(**script)
    assert complaint in project.fails("prove", "--record")
    assert not (project.root / "results.json").exists()


def test_lemma_over_its_time_limit_fails_alone(project):
    project.script(goal="spin")
    assert "sound/goal: no verdict in 2 s" in project.fails("prove", "--limit", "2")
    assert [row["lemma"] for row in project.rows()] == ["attacked", "first", "helper"]


@pytest.mark.parametrize("answer", ["falsified - found trace", "analysis incomplete"])
def test_verdict_that_assumes_an_unproved_helper_is_dropped(project, answer):
    project.script(helper=answer)
    assert "sound/goal: assumes unproved helper" in project.fails("prove", "--lemma", "goal")
    assert "goal" not in [row["lemma"] for row in project.rows()]


@pytest.mark.parametrize(
    ("options", "lemmas"),
    [
        (["--theory", "broken"], ["attacked"]),
        (["--lemma", "goal"], ["helper", "goal"]),
        (["--theory", "sound", "--lemma", "first"], ["first"]),
    ],
)
def test_selection_runs_with_exactly_the_helpers_it_assumes(project, options, lemmas):
    project.succeeds("prove", *options)
    assert [row["lemma"] for row in project.rows()] == lemmas


def test_sources_lemma_is_a_helper_even_of_earlier_lemmas(project):
    project.edit(SOUND, "lemma goal:", "lemma goal [sources]:")
    project.succeeds("prove", "--lemma", "first")
    assert "goal" in [row["lemma"] for row in project.rows()]


def test_unknown_name_lists_the_choices(project):
    assert "choose from broken, sound" in project.fails("prove", "--theory", "nope")
    assert "choose from attacked, first" in project.fails("prove", "--lemma", "nope")


def test_terminating_the_runner_ends_its_prover(project):
    project.script(first="wait")
    os.mkfifo(project.root / "started")
    command = [sys.executable, "-m", "runner", *project.command("prove", "--lemma", "first")]
    with subprocess.Popen(command) as runner:
        prover = int((project.root / "started").read_text())
        runner.terminate()
        assert runner.wait(timeout=120) == 130
    with pytest.raises(ProcessLookupError):
        os.kill(prover, 0)
