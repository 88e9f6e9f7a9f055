import _thread
import dataclasses
import errno
import json
import os
from pathlib import Path

import filelock
import pytest

import montecard
from montecard.analyses.store import disk, resuming
from montecard.analyses.store.manifest import checksum
from montecard.reports.forms import folder as report_folder
from montecard.sim.loading.registry import find_game
from montecard.sim.parallel import build_fingerprint
from montecard.sim.parallel.runner import Progress
from montecard.strategies.built_in import strategies_of
from tests.fixtures.make import STUDY
from tests.storing import TABLE, command_fixture, contents, figures  # noqa: F401

RUN = f"run {TABLE} --seed 1 --jobs 1"
OUT = Path("out")


def edit_manifest(**changes):
    path = OUT / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def fill_disk(monkeypatch, after_writes):
    writes = iter(range(after_writes))

    def fsync(handle):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)


def test_the_same_command_plays_nothing_and_more_games_play_only_the_new(command):
    first = command(f"{RUN} --games 400 --out out")
    again, more = command(f"{RUN} --games 400 --out out"), command(f"{RUN} --games 1000 --out out")
    assert (first.games_played, again.games_played, more.games_played) == (400, 0, 600)
    assert first.data == again.data == command(f"{RUN} --games 400").data
    assert more.data == figures(montecard.load("out").to_dict()) == command(f"{RUN} --games 1000").data


def test_fewer_games_give_their_own_figures_and_lose_nothing(command):
    command(f"{RUN} --games 1000 --out out")
    assert command(f"{RUN} --games 400 --out out").data == command(f"{RUN} --games 400").data
    assert montecard.load("out").games == 400 and command(f"{RUN} --games 1000 --out out").games_played == 0


def test_a_study_resumes_and_extends_like_a_run_and_keeps_no_games(command):
    Path("small.toml").write_text(STUDY)
    first, again = (command("study small.toml --out out") for _ in range(2))
    assert first.status == 0 and again.games_played == 0 and again.data == first.data
    Path("small.toml").write_text(STUDY.replace("games = 400", "games = 1000"))
    assert command("study small.toml --out out").games_played == 600
    assert "--keep-games cannot" in command("study small.toml --out other --keep-games").said


def test_with_no_seed_the_folders_is_used(command):
    first, again = (command(f"run {TABLE} --games 400 --out out") for _ in range(2))
    assert again.data == first.data and again.games_played == 0


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (f"run {TABLE} --seed 2", "seed: 1 there, 2 here"),
        (f"run {TABLE} --rule end_jitter=3", "rules, end_jitter: 0 there, 3 here"),
        (f"run {TABLE.replace('3', '2')}", "players #1, strategy, params, pile: 3 there, 2 here"),
        (f"run {TABLE.replace('4', '3')}", "players: 4 there, 3 here"),
        ("run cheese", 'game, name: "spicy" there, "cheese" here'),
        ("sweep spicy --vary end_jitter=1,2", 'command: "run" there, "sweep" here'),
    ],
)
def test_another_experiment_is_refused_with_what_differs(command, other, words):
    command(f"{RUN} --games 40 --out out")
    before, refused = contents(OUT), command(f"{other} --games 40 --out out")
    assert refused.status == 2 and words in refused.said and refused.games_played == 0 and contents(OUT) == before


def test_an_edited_strategy_is_another_experiment_but_a_comment_is_no_edit(command):
    run = "run spicy -p mine.strategy -p threshold --games 40 --out out"
    Path("mine.strategy").write_text("extends threshold\nchallenge when pile >= 3\n")
    command(run)
    Path("mine.strategy").write_text("# bold\nextends threshold\nchallenge when pile >= 3\n")
    assert command(run).status == 0
    Path("mine.strategy").write_text("extends threshold\nchallenge when pile >= 2\n")
    refused = command(run)
    assert refused.status == 2 and '"challenge when pile >= 3" there, "challenge when pile >= 2" here' in refused.said


@pytest.mark.parametrize(("name", "value"), [("VERSION", "9.9"), ("source_hash", str)])
def test_an_edit_that_changes_no_game_leaves_a_folder_fit_to_extend(command, monkeypatch, name, value):
    command(f"{RUN} --games 40 --out out")
    monkeypatch.setattr(build_fingerprint, name, value)
    assert command(f"{RUN} --games 80 --out out").games_played == 40


@pytest.mark.parametrize("name", build_fingerprint.VERSIONS)
def test_another_version_of_the_play_adds_nothing_but_still_opens_the_result(command, monkeypatch, name):
    first = command(f"{RUN} --games 40 --out out")
    monkeypatch.setitem(build_fingerprint.VERSIONS, name, 99)
    refused = command(f"{RUN} --games 80 --out out")
    assert refused.status == 2 and "where this has 99" in refused.said and command("report out").data == first.data


def test_sums_of_an_older_strategy_or_seating_are_never_added_to(command, monkeypatch):
    Path("small.toml").write_text(STUDY)
    study = command("study small.toml --out study")
    command(f"{RUN} --games 40 --out out")
    shipped = strategies_of(find_game("spicy"))
    monkeypatch.setitem(shipped, "threshold", dataclasses.replace(shipped["threshold"], version=2))
    assert "strategy, version: 1 there, 2 here" in command(f"{RUN} --games 80 --out out").said
    assert command("study small.toml --out study").games_played == study.games_played
    monkeypatch.setitem(build_fingerprint.VERSIONS, "seating", 99)
    anew = command("study small.toml --out study")
    assert anew.games_played == study.games_played and "sums.old.jsonl" in anew.said
    assert command("study small.toml --out study").games_played == 0


def test_an_unrelated_study_of_the_same_name_keeps_the_first_ones_result(command):
    Path("study.toml").write_text(STUDY)
    first = command("study study.toml --out out")
    Path("study.toml").write_text(STUDY + "\n[[run]]\nstrategies = 'honest'\ngames = 40")
    second = command("study study.toml --out out")
    assert second.status == 0 and not second.said
    Path("study.toml").write_text(f"seed = {first.data['seed']}\ngame = 'spicy'\n[[run]]\ngames = 50_000")
    assert f"montecard report {OUT / 'earlier-1'}" in command("study study.toml --out out").said
    assert command("report out/earlier-1").data == second.data


def test_a_verdict_is_kept_when_the_same_games_are_judged_by_another_margin(command):
    claim = "claim spicy --strategy threshold(pile=3) --beats threshold --against threshold --seed 1 --jobs 1 --out out"
    command(f"{claim} --max-games 100")
    first = command(f"{claim} --max-games 200")
    assert not first.said and "earlier-1" in command(f"{claim} --max-games 400 --margin 0.001").said
    assert command("report out/earlier-1").data == first.data


@pytest.mark.parametrize("harm", [Path.unlink, cut, Path.touch])
def test_a_smaller_run_keeps_the_larger_result_whatever_became_of_its_sums(command, harm):
    larger = command(f"{RUN} --games 400 --out out")
    harm(OUT / "sums.jsonl")
    assert "a result of 400 games" in command(f"{RUN} --games 40 --out out").said
    assert command("report out/earlier-1").data == larger.data


@pytest.mark.parametrize("held", ["b.csv", "stale.csv", "result.json"])
def test_a_file_in_use_is_named_and_costs_no_other(command, monkeypatch, held):
    def report(*names):
        return lambda page, jobs: dict.fromkeys(names, page.command.encode())

    def as_on_windows(act):
        def refusing(*paths, **options):
            if Path(paths[-1]).name == held:
                raise PermissionError(errno.EACCES, "Access is denied", str(paths[-1]))
            return act(*paths, **options)

        return refusing

    monkeypatch.setattr(report_folder, "report_files", report("a.csv", "b.csv", "c.csv", "stale.csv"))
    command(f"{RUN} --games 40 --out out")
    monkeypatch.setattr(report_folder, "report_files", report("a.csv", "b.csv", "c.csv"))
    with monkeypatch.context() as patch:
        for name in ("replace", "unlink"):
            patch.setattr(Path, name, as_on_windows(getattr(Path, name)))
        failed = command(f"{RUN} --games 80 --out out")
    assert failed.status == 2 and str(OUT / held) in failed.said and "close it there" in failed.said
    games = montecard.load("out").games
    assert games == (40 if held == "result.json" else 80)
    assert all(f"--games {games} " in (OUT / name).read_text() for name in ("a.csv", "c.csv"))
    mended = command(f"{RUN} --games 80 --out out")
    assert (mended.status, mended.games_played, mended.said) == (0, 0, "")
    assert sorted(path.name for path in OUT.glob("*.csv")) == ["a.csv", "b.csv", "c.csv"]
    assert not list(OUT.glob(".draft*"))


def test_a_lock_that_fails_leaves_no_folder(command, monkeypatch):
    def acquire(lock, **options):
        Path(lock.lock_file).touch()
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(filelock.FileLock, "acquire", acquire)
    assert "No locks available" in command(f"{RUN} --games 40 --out a/b").said and not Path("a").exists()


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json", "sums.jsonl", "index.html"])
def test_a_folder_of_someones_own_files_is_left_alone(command, name):
    OUT.mkdir()
    (OUT / name).write_text('{"name": "mine"}')
    for refused in (command(f"{RUN} --games 40 --out out"), command("report out")):
        assert refused.status == 2 and refused.games_played == 0
    assert contents(OUT) == {name: b'{"name": "mine"}'}


def test_files_added_or_edited_later_are_kept_and_stale_ones_go(command, monkeypatch):
    monkeypatch.setattr(
        report_folder, "report_files", lambda page, jobs: dict.fromkeys(["a.csv", "b.csv", "c.csv"], b"1")
    )
    command(f"{RUN} --games 40 --out out")
    for name in ("b.csv", "c.csv", "d.csv", "notes.txt"):
        (OUT / name).write_text("mine")
    monkeypatch.setattr(report_folder, "report_files", lambda page, jobs: dict.fromkeys(["c.csv", "d.csv"], b"2"))
    assert '"c.old.csv"' in command(f"{RUN} --games 80 --out out").said
    found = {name: content for name, content in contents(OUT).items() if name.endswith((".csv", ".txt"))}
    assert found == {"c.csv": b"2", "d.csv": b"2"} | dict.fromkeys(
        ["b.csv", "c.old.csv", "d.old.csv", "notes.txt"], b"mine"
    )


def test_two_runs_cannot_write_one_folder(command):
    command(f"{RUN} --games 40 --out out")
    with disk.locked(OUT):
        for refused in (command(f"{RUN} --games 80 --out out"), command("report out")):
            assert refused.status == 2 and "another montecard is writing to out" in refused.said
        assert montecard.load("out").games == 40
    assert command(f"{RUN} --games 80 --out out").games_played == 40


@pytest.mark.parametrize(
    "bad",
    ["--games 0 --out a/b", "--jobs 0 --out a/b", "--cluster tcp://: --out a/b", "--keep-games", "--out ''"],
)
def test_bad_input_creates_nothing(command, bad):
    assert command(f"run {TABLE} {bad}").status == 2 and not list(Path().iterdir())


def test_a_strategy_that_fails_at_once_leaves_the_folder_free(command):
    Path("mine.py").write_text("def broken(view):\n    return 10**6\n")
    assert command("run spicy -p mine.py:broken --out a/b").status == 2
    assert not Path("a").exists()


@pytest.mark.parametrize("out", ["file", "file/inner", "x" * 300])
def test_a_folder_that_cannot_be_made_is_found_before_playing(command, out):
    Path("file").write_text("mine")
    refused = command(f"{RUN} --out {out}")
    assert (refused.status, refused.games_played) == (2, 0) and out in refused.said
    assert contents(Path()) == {"file": b"mine"}


def test_a_disk_that_fills_at_any_write_loses_neither_the_result_nor_what_was_saved(command, monkeypatch):
    whole, after_playing = command(f"{RUN} --games 80").data, 0
    for writes in range(100):
        run = f"{RUN} --out out{writes} --games"
        command(f"{run} 40")
        with monkeypatch.context() as patch:
            fill_disk(patch, writes)
            failed = command(f"{run} 80")
        if failed.status == 0:
            break
        assert failed.status == 2 and "No space left on device" in failed.said
        assert ("80 simulated games" in failed.said) == (failed.games_played > 0)
        after_playing += failed.games_played > 0
        assert montecard.load(f"out{writes}").games in (40, 80)
        mended = command(f"{run} 80")
        assert mended.data == whole and mended.games_played <= 40 and not mended.said
    assert after_playing > 3 and writes < 99


def test_a_disk_that_fills_midway_stops_the_run_and_hands_over_what_was_played(command, monkeypatch):
    monkeypatch.setattr(resuming, "SAVE_SECONDS", 0)
    with monkeypatch.context() as patch, pytest.raises(montecard.MontecardError, match="Make room") as failure:
        fill_disk(patch, 5)
        montecard.run("spicy", ["threshold"], games=10**12, seed=1, jobs=1, out="out")
    games = failure.value.result.games
    assert failure.value.result.partial and games > 3
    assert command(f"run spicy -p threshold --games {games} --out out").games_played < games


def test_a_partial_result_does_not_replace_a_complete_one(command, monkeypatch):
    command(f"{RUN} --games 40 --out out")
    with monkeypatch.context() as patch:
        patch.setattr(Progress, "advance", lambda _, games: games > 1000 and _thread.interrupt_main())
        stopped = command(f"{RUN} --games 1e12 --out out")
    assert stopped.status == 130 and stopped.data["partial"] and "last complete result" in stopped.said
    last_span = json.loads((OUT / "sums.jsonl").read_text().splitlines()[-1])
    assert montecard.load("out").games == 40 and last_span["stop"] >= stopped.data["blocks"]


@pytest.mark.parametrize("name", ["manifest.json", "result.json"])
def test_a_truncated_file_is_named_and_mended_without_playing(command, name):
    first = command(f"{RUN} --games 40 --out out")
    cut(OUT / name)
    refused = command("report out")
    assert refused.status == 2 and name in refused.said and "cut short" in refused.said
    mended = command(f"run {TABLE} --games 40 --out out")
    assert mended.games_played == 0 and mended.data == first.data == command("report out").data


def test_a_truncated_ledger_is_named_and_leaves_the_result_readable(command):
    first = command(f"{RUN} --games 40 --out out")
    cut(OUT / "sums.jsonl")
    assert command("report out").data == first.data
    mended = command(f"{RUN} --games 40 --out out")
    assert mended.data == first.data and "sums.jsonl is cut short" in mended.said


def test_a_newer_format_is_refused_and_left_alone(command):
    command(f"{RUN} --games 40 --out out")
    edit_manifest(format=2)
    before = contents(OUT)
    for refused in (command("report out"), command(f"{RUN} --games 40 --out out")):
        assert refused.status == 2 and "format 2" in refused.said and "Upgrade" in refused.said
    assert contents(OUT) == before


@pytest.mark.parametrize(
    "data", ["[]", "{}", '{"kind": "os.path"}', '{"kind": "run"}', '{"kind": "run", "players": 1}']
)
def test_a_result_of_the_wrong_shape_is_an_error_in_words(command, data):
    command(f"{RUN} --games 40 --out out")
    (OUT / "result.json").write_text(data)
    edit_manifest(files={"result.json": [checksum(data.encode())]})
    assert command("report out").status == 2


def test_nothing_outside_the_folder_is_touched(command):
    command(f"{RUN} --games 40 --out out")
    Path("outside.csv").write_text("mine")
    files = json.loads((OUT / "manifest.json").read_text())["files"]
    edit_manifest(files=files | {"../outside.csv": [checksum(b"mine")]})
    assert command("report out").status == 2
    edit_manifest(files=files)
    for name in ("index.html", ".draft", "sums.jsonl", ".lock"):
        (OUT / name).unlink(missing_ok=True)
        (OUT / name).symlink_to("../outside.csv")
        command(f"{RUN} --games 80 --out out")
        assert Path("outside.csv").read_text() == "mine"
        (OUT / name).unlink(missing_ok=True)
