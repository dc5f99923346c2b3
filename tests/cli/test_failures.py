"""Commands that are killed or run out of disk keep earlier results, and work when run again."""

import multiprocessing
import os
import pickle
import signal
import sys
from pathlib import Path
from signal import SIGHUP, SIGINT, SIGKILL, SIGTERM

import pytest
from faults import forked, snapshot
from helpers import EXAMPLES, MIXED, TEXTS, json_lines

from spacy_cnn.reviews import analysis, analyze, exports, spool, tabulation, workers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Needs fork and process groups")

ANALYZE = ["analyze", "in.txt", "--topics", EXAMPLES / "topics.yml"]
KILLED = "Error: A worker process was killed. If memory ran out, use fewer with -j."


@pytest.fixture(autouse=True)
def reviews(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workers, "_BATCH_CHARACTERS", 300)
    Path("in.txt").write_text(f"{MIXED}\n" * 100)


def at_first_row(act):
    def add(*_):
        tabulation._Draft.add = lambda *_: None
        act()

    return lambda: setattr(tabulation._Draft, "add", add)


@pytest.mark.parametrize(
    ("whom", "number", "status", "messages"),
    [
        ("parent", SIGKILL, -SIGKILL, []),
        ("parent", SIGTERM, 143, ["Stopped."]),
        ("group", SIGINT, 130, ["Stopped."]),
        ("group", SIGTERM, 143, ["Stopped."]),
        ("group", SIGHUP, 129, ["Stopped."]),
        ("worker", SIGKILL, 2, [KILLED]),
        ("worker", SIGTERM, 2, [KILLED]),
    ],
)
def test_a_signal_ends_every_process_and_spares_the_output(whom, number, status, messages):
    def send():
        worker = multiprocessing.active_children()[0]
        os.kill({"parent": os.getpid(), "group": -os.getpid(), "worker": worker.pid}[whom], number)
        worker.join()  # Until it dies, or until the signal interrupts this process.

    Path("out.xlsx").write_text("earlier")
    earlier, command = snapshot(), [*ANALYZE, "-o", "out.xlsx", "-j", 2]
    done = forked(*command, prepare=at_first_row(send))
    assert (done.status, done.err.splitlines()[1:]) == (status, messages)
    assert Path("out.xlsx").read_text() == "earlier"
    if status == -SIGKILL:
        assert forked(*command).status == 0
    assert snapshot().keys() == earlier.keys()


@pytest.mark.parametrize("number", [SIGTERM, SIGKILL])
def test_a_run_stopped_while_it_writes_leaves_no_output_and_no_tables(monkeypatch, number):
    def stop(*_):
        assert list(Path().glob(".*.partial/out.jsonl"))
        held = [
            path for path in Path("/proc/self/fd").iterdir() if "scratch" in str(path.resolve())
        ]
        assert held and all(path.stat().st_mode & 0o077 == 0 for path in held)
        signal.raise_signal(number)

    Path("scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(Path("scratch").resolve()))
    monkeypatch.setattr(spool, "_IN_MEMORY", 1)
    command = [*ANALYZE, "-o", "out.jsonl", "-j", 1]
    done = forked(*command, prepare=lambda: setattr(exports, "_nest_rows", stop))
    assert done.status == (128 + SIGTERM if number == SIGTERM else -SIGKILL), done.err
    assert not list(Path("scratch").iterdir()) and not Path("out.jsonl").exists()
    if number == SIGKILL:
        assert forked(*command).status == 0
    assert snapshot().keys() - {"out.jsonl"} == {"in.txt"}


def test_a_full_temporary_folder_is_named(monkeypatch):
    monkeypatch.setattr(spool, "_IN_MEMORY", 1)
    done = forked(*ANALYZE, "-j", 1, room=100)
    assert done.status == 2 and "Set TMPDIR" in done.err and "Traceback" not in done.err


def test_a_workers_error_is_told_as_the_parents(monkeypatch):
    def refuse(*_, **__):
        raise ValueError("No.")

    monkeypatch.setattr(analysis.Analyzer, "__call__", refuse)
    done = forked(*ANALYZE, "-j", 2)
    assert (done.status, done.err.splitlines()[1:]) == (2, ["Error: No."])


def test_standard_output_that_is_full_or_closed_fails_the_run():
    def close_reader():
        reader, writer = os.pipe()
        os.close(reader)
        sys.stdout = os.fdopen(writer, "w")

    done = forked(*ANALYZE, stdout="/dev/full")
    assert (done.status, done.err.splitlines()[1:]) == (2, ["Error: No space left on device."])
    assert forked(*ANALYZE, prepare=close_reader).status == 141


def check_full_disk(cli, command, name):
    """Run once with room, then fail the write at its start, middle and end."""
    assert cli(*command).status == 0
    earlier, size = snapshot(), Path(name).stat().st_size
    for room in (0, size // 2, size - 20):
        done = forked(*command, room=room)
        assert done.status == 2 and snapshot() == earlier
        assert done.err.endswith(f"Error: {name}: File too large.\n"), done.err
        assert "Traceback" not in done.err


@pytest.mark.parametrize(
    "options",
    [
        *(["-o", f"out.{suffix}"] for suffix in ("jsonl", "csv", "xlsx", "parquet")),
        ["--format", "label-studio", "-o", "out.json"],
        ["--save-topics", "out.yml"],
        ["--report", "out.html"],
    ],
    ids=lambda options: options[-1],
)
def test_analyze_on_a_full_disk(cli, options):
    Path("in.txt").write_text("\n".join(TEXTS[:3]))
    check_full_disk(cli, ["analyze", "in.txt", *options], options[-1])


def test_the_other_commands_on_a_full_disk(cli, trained, samples):
    index = ["search", trained("search"), "index", "--collection", samples / "collection.csv"]
    check_full_disk(cli, index, "index")
    check_full_disk(cli, ["inspect", trained("textcat"), "-t", MIXED, "--html", "page"], "page")


def test_killed_indexing_spares_the_index_and_searching_needs_no_disk(cli, trained, samples):
    def die_before_the_swap():
        os.fsync = lambda _: os.kill(os.getpid(), SIGKILL)

    search = ["search", trained("search"), "index"]
    cli(*search, "--collection", samples / "collection.csv")
    earlier = snapshot()
    assert forked(*search, "--collection", "in.txt", prepare=die_before_the_swap).status == -SIGKILL
    assert Path("index").read_bytes() == earlier["index"]
    assert forked(*search, "Peru", room=0).status == 0
    done = cli(*search, "waiter", "--collection", "in.txt", "--json")
    assert json_lines(done.out)[0]["hits"][0]["text"] == MIXED
    assert snapshot().keys() == earlier.keys()


@pytest.mark.parametrize(
    ("can_fork", "batches", "started"),
    [(True, 3, []), (True, 5, [2]), (True, 32, [8]), (False, 31, []), (False, 32, [8])],
)
def test_workers_start_only_where_they_repay_it(monkeypatch, can_fork, batches, started):
    def start(work, count, real=workers._start_workers):
        counts.append(count)
        monkeypatch.setattr(workers, "_CAN_FORK", True)
        return real(work, 1)

    counts = []
    monkeypatch.setattr(workers, "_CAN_FORK", can_fork)
    monkeypatch.setattr(workers, "_start_workers", start)
    jobs = [(i, workers.Review({"text": f"{i:300}"})) for i in range(batches)]
    results = workers.run_jobs(list, (workers.Job(*job) for job in jobs), 8)
    assert list(results) == [([i], [review]) for i, review in jobs] and counts == started


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv"])
def test_workers_analyse_assign_and_write_as_one_process_does(monkeypatch, output):
    def start(work, count, real=workers._start_workers):
        started.append(work.func.__name__)
        is_analysis = len(started) == 1  # The test of spawning pickles that.
        return real(work if is_analysis else pickle.loads(pickle.dumps(work)), count)

    started, texts = [], [f"The room was dirty, but the pool was lovely. {i}" for i in range(30)]
    analyze(texts, output=output)
    expected = Path(output).read_bytes()
    monkeypatch.setattr(tabulation, "_BATCH_ROWS", 5)
    monkeypatch.setattr(workers, "_start_workers", start)
    analyze(texts, output=output, processes=2)
    assert Path(output).read_bytes() == expected and b"dirty" in expected
    assert started == ["_analyze", "_assign", "_encode"]


@pytest.mark.parametrize(("quota", "cores"), [("150000 100000", 2), ("max 100000", 64)])
def test_a_containers_quota_limits_the_workers(monkeypatch, quota, cores):
    Path("cpu.max").write_text(quota)
    monkeypatch.setattr(workers, "_CPU_QUOTA", Path("cpu.max"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    assert workers.count_cores() == cores
