"""From draft to amendment, and the two paths that papers take."""

import hashlib

import pytest
import yaml

from support import command

GRID = 'grid <- robustness(unit = vary("share", "count", "any"))\n'
PENDING = """\
study("A registered report")
pilot <- corpus("notes.csv") |> summarise(mean = mean(y))
wave <- corpus("wave/*.csv", pending = TRUE) |> score(dictionary(good = c("good", "fine")))
fit <- regress(y ~ good, data = wave)
helps <- hypothesis("It helps", fit$good > 0)
"""


def test_registration_opens_the_seal_and_a_change_shuts_it(project):
    project("run")
    assert project.is_sealed()
    assert "push the commit" in project("register")
    assert "Registered on 2" in project("run")
    assert project.figures()["primary", "helps", "", "supported"] == "1"
    assert project.figures()["primary", "notes", "", "rows"] == "60"

    project.edit('stem = "none"', 'stem = "porter"')
    shown = project("run")
    assert "Deviating" in shown and "`words`: stem none → porter" in shown
    assert project.is_sealed() and int(project.figures()["primary", "notes", "", "rows"]) < 60
    assert "amend" in project("register", 2)

    project("amend --reason 'Referee 2 asked for stems'")
    assert "Referee 2 asked for stems" in project("run")
    assert not project.is_sealed()
    project("verify --rerun")


def test_the_cache_never_opens_a_drafts_seal(project):
    project("run --no-cache")
    draft = project.figures()
    project("run --unblind")
    assert not project.is_sealed()
    project("run")
    assert project.figures() == draft


def test_the_lock_pins_each_file_and_holds_no_absolute_path(registered):
    lock = yaml.safe_load(registered.read("tone.lock"))
    assert lock["format"] == 1
    assert lock["data"] == {"notes.csv": hashlib.sha256((registered / "notes.csv").read_bytes()).hexdigest()}
    assert lock["steps"] == yaml.safe_load(registered("plan"))["steps"]
    assert {"textspec", "polars", "numpy"} <= lock["versions"].keys()
    for path in (registered / "tone.lock", *registered.entries()):
        assert registered.folder.parent.name not in path.read_text(encoding="utf-8")


def test_an_entry_has_the_commit_the_results_and_the_entry_before(project):
    project.commit()
    project("register")
    project("run")
    entry, (before,) = project.entry("run"), project.entries("register")
    assert entry["commit"] == project.git("rev-parse", "HEAD").strip()
    assert entry["after"] == {before.name: hashlib.sha256(before.read_bytes()).hexdigest()}
    logged = next(row[4] for row in entry["results"]["fit"]["rows"] if row[2:4] == ["term=good", "estimate"])
    assert logged == float(project.figures()["primary", "fit", "term=good", "estimate"])


def test_a_study_needs_no_git(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    project("register")
    assert project.entry("register")["commit"] is None
    project("verify")


def test_commands_that_do_not_apply_change_nothing(project):
    assert "textspec register" in project("amend --reason why", 2)
    project("register")
    assert "Already registered" in project("register")
    assert "nothing to amend" in project("amend --reason why", 2)
    project.edit("seed = 3", "seed = 4")
    assert "reason is empty" in project("amend --reason ' '", 2)
    assert len(project.entries()) == 1


@pytest.mark.parametrize(
    ("old", "new", "status", "words"),
    [
        ('study("Does tone move the outcome?", ', "study(", 2, "needs a title"),
        ("year >=", "yaer >=", 1, "yaer"),
        ("notes.csv", "nots.csv", 1, "did you mean `notes.csv`"),
    ],
)
def test_a_study_that_cannot_run_is_not_registered(project, old, new, status, words):
    project.edit(old, new)
    assert words in project("register", status)
    assert not (project / "tone.lock").exists() and not project.entries()


def test_changed_data_deviate_until_they_are_amended(registered):
    registered.write_notes("notes.csv", rows=61)
    assert "data `notes.csv`: has changed" in registered("run")
    assert registered.is_sealed()
    registered("amend --reason 'One more note was found'")
    registered("verify")


def test_an_amendment_keeps_the_earlier_plan_its_reason_and_the_difference(registered):
    first = registered.read("tone.lock")
    registered.edit('"fine"', '"nice"')
    registered("amend --reason 'A typing error'")
    assert registered.entry("register")["lock"] == first != registered.read("tone.lock")
    log = registered("log")
    assert [line.split()[3] for line in log.splitlines() if line[:1].isdigit()] == ["register", "run", "amend"]
    assert "reason: A typing error" in log and "good adds `nice` and removes `fine`" in log
    assert "`helps`: supported" in log


def test_deleting_the_lock_is_no_way_to_register_another_plan(registered):
    lock = registered.read("tone.lock")
    (registered / "tone.lock").unlink()
    assert "Draft" in registered("run") and registered.is_sealed()
    registered.edit("> 0", "< 0")
    assert "amend" in registered("register", 2)
    registered.edit("< 0", "> 0")
    assert "Restored" in registered("register")
    assert registered.read("tone.lock") == lock


def test_a_registered_report(project):
    project.write("tone.study", PENDING)
    assert "Pending: `wave/*.csv`" in project("register")
    before = yaml.safe_load(project.read("tone.lock"))
    assert "Waiting for pending data" in project("run")
    project("verify")

    project.write_notes("wave/a.csv", seed=2)
    project.write_notes("wave/b.csv", seed=3)
    project.add('more <- wave |> count(year)\nother <- read("notes.csv")')
    assert "Draft" in project("run") and project.is_sealed()
    assert "`wave/*.csv` have arrived" in project("verify", 3)
    project.edit("> 0", "< 0")
    project("register", 2)
    project.edit("< 0", "> 0")
    assert "No logged run has shown" in project("register")

    after = yaml.safe_load(project.read("tone.lock"))
    assert {key for key in after if after[key] != before[key]} == {"data", "files", "checksum"}
    assert list(after["files"]["wave/*.csv"]) == ["wave/a.csv", "wave/b.csv"]
    assert "exploratory: `more` and `other`" in project("run") and not project.is_sealed()
    project("verify --rerun")
    project.write_notes("wave/c.csv", seed=4)
    assert "`wave/c.csv` added" in project("verify", 3)


def test_pending_data_that_were_read_under_another_name_are_a_look(project):
    project.write("tone.study", PENDING)
    project("register")
    project.write_notes("early.csv", seed=2)
    project.add('peek <- regress(y ~ year, data = read("early.csv"))')
    project("run")
    project.write_notes("wave/a.csv", seed=2)
    assert "a regression on `wave/*.csv`" in project("register")


def test_a_revision_runs_as_exploratory_and_the_verdicts_stand(project):
    project.edit("words <-", GRID + "words <-")
    project.edit("score(mood, words)", "score(mood, words, unit = grid$unit)")
    project.edit("y ~ good", "year ~ good")
    project.add("plot(scored, good, y)")
    project("register")
    project("run")
    before = project.figures()

    project.edit('"any"))', '"any"), control = vary(none = NULL, y))')
    project.edit("plot(", "plot(scored, bad, y)\nplot(")
    project.add("second <- regress(good ~ bad + grid$control, data = scored)")
    project.add('hurts <- hypothesis("Bad words crowd out good ones", second$bad < 0)')
    shown = project("run")
    assert "Registered:" in shown and "hurts (hypothesis, exploratory)" in shown and "helps (hypothesis)" in shown
    assert before.items() <= project.figures().items()
    assert "additions alone" in project("diff", 1)
    assert "exploratory" in project("register", 2)
    assert "all the results of" in project("verify --rerun")


def test_an_added_hypothesis_that_waits_for_data_holds_up_no_verdict(registered):
    before = registered.figures()
    registered.add('again <- regress(y ~ year, data = read("later.csv", pending = TRUE))')
    registered.add('holds <- hypothesis("It holds again", again$year > 0)')
    registered("run")
    assert registered.figures() == before


def test_the_real_command_from_another_folder_with_its_data_elsewhere(project, tmp_path):
    (tmp_path / "data").mkdir()
    (project / "notes.csv").rename(tmp_path / "data/notes.csv")
    for verb in (["register"], ["run"], ["verify"]):
        done = command(*verb, "project/tone.study", "--data", "data", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    assert "Registered on" in (tmp_path / "results/tone/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("path", ["docs/caf\u00e9.txt", "docs/*.txt"])
def test_a_registration_survives_a_mac_s_spelling_of_accents(project, path):
    project.write("tone.study", f'study("Accents")\na <- corpus("{path}") |> slice_head(n = 1) |> count(doc_id)\n')
    # The order of these two depends on the spelling.
    for name in ("caf\u00e9", "cafz"):
        project.write(f"docs/{name}.txt", name)
    project("register")
    project("run")
    (project / "docs/caf\u00e9.txt").rename(project / "docs/cafe\u0301.txt")
    assert "agree" in project("verify --rerun")
