"""No look escapes the ledger, and what shows nothing sealed is not called one."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import COMMAND

SPLIT = "holdout(share = 0.3)"
HYPOTHESIS = 'helps <- hypothesis("Good words raise the outcome", fit$good > 0)\n'
BY_YEAR = "mutate(late = year > 2005, other = y) |> holdout(late)"


def disclosed(project):
    said = project("register")
    looks = project.entry("register")["looks"]
    assert all(look in said for look in looks)
    assert all(look.split()[-1] in project("prereg") for look in looks)
    return looks


@pytest.mark.parametrize(
    ("now", "then", "words"),
    [
        ("seed = 3", "seed = 4", "with seed 4 showed the training rows of another split of `notes.csv`"),
        (SPLIT, "holdout(share = 0.1)", "another split"),
        (SPLIT, "holdout(year > 2005)", "another split"),
        (SPLIT, "holdout(share = 0.3, group = year)", "another split"),
        (SPLIT, "arrange(y)", "every row of `notes.csv`"),
        ('corpus("notes.csv")', 'read("notes.csv") |> mutate(text = str_sub(text, 3)) |> corpus()', "another split"),
        (HYPOTHESIS, "", "a regression on `notes.csv`"),
    ],
)
def test_a_draft_that_showed_what_is_now_sealed_is_a_look(project, now, then, words):
    study = project.read("tone.study")
    project.edit(now, then)
    project("run")
    project.write("tone.study", study.replace("scored", "renamed"))
    (look,) = disclosed(project)
    assert words in look


@pytest.mark.parametrize(
    ("split", "old", "new", "looks"),
    [
        (SPLIT, "year >= 2000", "year >= 2002", 0),
        (SPLIT, "filter(year >= 2000)", "mutate(text = toupper(text))", 0),
        (SPLIT, '"none"', '"porter"', 0),
        (SPLIT, "notes <-", "notes = ", 0),
        (BY_YEAR, "seed = 3", "seed = 4", 0),
        (BY_YEAR, "year >= 2000", "year >= 2002", 0),
        (BY_YEAR, "other = y", "other = -y", 0),
        (BY_YEAR, "year > 2005", "year > 2003", 1),
        ("mutate(a = year - 5) |> mutate(a = a > 2000) |> holdout(a)", "year - 5", "year - 3", 1),
        (
            'mutate(text = str_sub(text, 5)) |> score(dictionary(a = "so"), prefix = "a") |> holdout(aa > 0)',
            "t, 5",
            "t, 9",
            1,
        ),
        ('holdout(share = 0.3, assign = "sklearn")', "year >= 2000", "year >= 2002", 1),
    ],
)
def test_an_edit_makes_a_look_only_if_it_can_move_a_row(project, split, old, new, looks):
    project.edit(SPLIT, split)
    project("run")
    project.edit(old, new)
    assert len(disclosed(project)) == looks


@pytest.mark.parametrize(("split", "looks"), [(SPLIT, 0), (BY_YEAR, 1)])
def test_new_data_can_move_a_row_unless_its_text_decides(project, split, looks):
    project.edit(SPLIT, split)
    project("run")
    project.write_notes("notes.csv", rows=70)
    assert len(disclosed(project)) == looks


@pytest.mark.parametrize("earlier", ["copy.csv", "not*.csv", "./notes.csv"])
def test_the_same_rows_under_another_name_are_a_look(project, earlier):
    study = project.read("tone.study")
    project.write_notes("copy.csv")
    project.write("tone.study", f'all <- read("{earlier}") |> summarise(mean = mean(y))')
    project("run")
    project.write("tone.study", study)
    assert "every row of `notes.csv`" in disclosed(project)[0]


def test_other_data_are_no_look_but_are_named(project):
    study = project.read("tone.study")
    project.write_notes("pilot.csv", seed=2)
    project.write("tone.study", 'pilot <- regress(y ~ year, data = read("pilot.csv"))')
    project("run")
    project.write("tone.study", study)
    said = project("register")
    assert "No logged run has shown" in said and "also showed `pilot.csv`" in said


def test_a_validation_before_its_hypothesis_is_a_look(project):
    table = "coded <- tibble(a = c(1, 2, 3, 4, 5, 6), b = c(1, 3, 2, 4, 6, 5))"
    project.write("tone.study", f'study("Agreement")\n{table}\nfirst <- validate(coded, a, b)\n')
    project("run")
    project.edit("first", "second")
    project.edit("6, 5", "6, 7")
    project.add('agrees <- hypothesis("They agree", second$correlation > 0.2)')
    project("run")
    (look,) = disclosed(project)
    assert "a validation on `tibble(a, b)`" in look


def test_unblinding_is_logged_once_and_again_from_a_warm_cache(project):
    assert "exploratory" in project("run --unblind")
    assert "reproduces" in project("run --unblind")
    (entry,) = project.entries()
    entry.unlink()
    project("run --unblind")
    assert "an unblinded draft" in disclosed(project)[0]


def test_a_registered_run_is_a_look_only_once_the_plan_is_amended(registered):
    assert "look" not in registered("run")
    registered.edit("> 0", "!= 0")
    assert "a run under an earlier registration" in registered("amend --reason 'Two-sided'")


def test_a_deviating_run_with_another_seed_is_a_look_at_the_registration(registered):
    registered.edit("seed = 3", "seed = 4")
    assert "This run is a look" in registered("run")
    registered.edit("seed = 4", "seed = 3")
    assert "a deviating run with seed 4" in registered("run")
    assert "a deviating run with seed 4" in registered("prereg")


def test_a_co_authors_look_is_disclosed_after_the_merge(project):
    project.commit()
    other = project.clone("other")
    other("run --unblind")
    other.commit()
    project("register")
    project.commit()
    project.git("pull", "--no-rebase", "--no-edit", "../other")
    assert "an unblinded draft" in project("verify")


def test_an_error_that_shows_held_out_rows_is_a_look(project):
    project.add("checked <- notes |> assert(!.holdout)")
    project("run")
    assert "doc_id = " in project("run --unblind", 1)
    project("run --unblind", 1)
    (look,) = disclosed(project)
    assert "failed, with an error that may have shown every row" in look


def test_a_misspelt_column_is_no_look(project):
    project.edit("y ~ good", "y ~ good + yaer")
    project("run --unblind", 1)
    assert not project.entries()


def test_a_kill_while_results_print_leaves_the_look_logged(project):
    with subprocess.Popen(
        [COMMAND, "run", "tone.study", "--unblind", "--no-report"], cwd=project.folder, stdout=subprocess.PIPE
    ) as running:
        assert running.stdout.read(1)
        running.kill()
    assert len(disclosed(project)) == 1


def test_a_kill_as_the_entry_is_written_leaves_no_results_that_the_ledger_lacks(project):
    kill_at_sync = "import os; os.fsync = lambda _: os._exit(9); from textspec.runtime.cli.main import main; main()"
    arguments = [sys.executable, "-c", kill_at_sync, "run", "tone.study", "--unblind", "--no-cache"]
    done = subprocess.run(arguments, cwd=project.folder, capture_output=True)
    assert (done.returncode, done.stdout) == (9, b"")
    assert not (project / "results").exists() and not project.entries()
    assert len(disclosed(project)) == 1
    project("verify --rerun")


@pytest.fixture
def failing(monkeypatch):
    """Makes each write to a ledger fail as the system would. Permissions do not bind the superuser."""

    def fail_with(code):
        opened = Path.open

        def guarded(path, mode="r", *arguments, **options):
            if path.parent.suffix == ".ledger" and "r" not in mode:
                raise OSError(code, os.strerror(code))
            return opened(path, mode, *arguments, **options)

        monkeypatch.setattr(Path, "open", guarded)

    return fail_with


def test_a_read_only_draft_runs_but_cannot_be_unblinded(project, failing):
    failing(errno.EROFS)
    assert "not logged" in project("run")
    refusal = project("run --unblind", 1)
    assert "must be logged" in refusal and "estimate" not in refusal and project.is_sealed()
    project.add("checked <- notes |> assert(!.holdout)")
    assert "doc_id = " not in project("run --unblind", 1)


def test_a_read_only_registration_reproduces_and_shows_nothing_new(registered, failing):
    failing(errno.EACCES)
    assert "reproduces" in registered("run")
    registered("verify --rerun")
    registered.add("more <- scored |> count(year)")
    registered("run", 1)
    registered.edit("seed = 3", "seed = 4")
    registered("run", 1)


def test_a_full_disk_shows_nothing(project, failing):
    failing(errno.ENOSPC)
    assert "No space left" in project("run", 1)
    assert not (project / "results").exists()
