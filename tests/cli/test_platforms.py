"""The main job where there is no fork, no fcntl and no UTF-8 console, as on Windows."""

import os
import subprocess
import sys

import pytest
from helpers import MIXED, json_lines

from spacy_cnn.files.output import check_outputs

SCRIPT = """
import os, signal, sys

if __name__ == "__main__":
    import multiprocessing.popen_spawn_posix, multiprocessing.resource_tracker
    from spacy_cnn.cli import main, terminal
    from spacy_cnn.reviews import workers

    multiprocessing.resource_tracker.ensure_running()
    sys.modules["fcntl"] = None
    for name in ("SIGHUP", "SIGPIPE", "SIGKILL", "SIGALRM", "SIGUSR1", "pthread_sigmask"):
        vars(signal).pop(name, None)
    for name in ("fork", "sched_getaffinity", "O_DIRECTORY", "register_at_fork"):
        vars(os).pop(name, None)
    workers._CAN_FORK, workers._BATCH_CHARACTERS, workers._MANY_BATCHES = False, 100, 2
    start = workers._start_workers
    workers._start_workers = lambda analyzer, _: terminal.show("spawn 😀") or start(analyzer, 1)
    main()
"""


def test_the_main_job_runs_under_spawn_with_a_windows_console(tmp_path):
    (tmp_path / "run.py").write_text(SCRIPT, "utf-8")
    (tmp_path / "評.csv").write_text("店,text\n" + f"東京,{MIXED}\n" * 6, "utf-8")
    (tmp_path / "out.jsonl").write_text("earlier")
    options = ["-o", "out.jsonl", "--report", "r.html", "--by", "店", "-j", "2"]
    done = subprocess.run(
        [sys.executable, "run.py", "analyze", "評.csv", *options],
        cwd=tmp_path,
        env={**os.environ, "PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        timeout=600,
    )
    assert (done.returncode, done.stdout.strip()) == (0, rb"spawn \U0001f600"), done.stderr
    rows = json_lines((tmp_path / "out.jsonl").read_text("utf-8"))
    assert [(row["店"], len(row["aspects"])) for row in rows] == [("東京", 2)] * 6
    assert "東京" in (tmp_path / "r.html").read_text("utf-8") and not list(tmp_path.glob(".*"))


def test_an_output_that_another_program_holds_is_refused_before_any_work(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    (tmp_path / "out.xlsx").touch()
    monkeypatch.setattr(os, "open", refuse)
    with pytest.raises(ValueError, match="open in another program"):
        check_outputs([tmp_path / "out.xlsx"], [])


def test_outputs_that_differ_only_in_case_are_one_file_on_a_mac(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(ValueError, match="the same file"):
        check_outputs([tmp_path / "Out", tmp_path / "out"], [])
