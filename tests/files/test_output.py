import errno
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest
from faults import snapshot

from spacy_cnn.files import output
from spacy_cnn.files.output import atomic_write


def write_folder(path):
    with atomic_write(path) as draft:
        draft.mkdir()
        (draft / "new").write_text("new")


@pytest.mark.parametrize(("call", "turn"), [("fsync", 1), ("rename", 1), ("rename", 2)])
def test_a_folder_survives_a_failure_at_each_step_of_its_replacement(
    tmp_path, monkeypatch, call, turn
):
    path, real, calls = tmp_path / "model", getattr(os, call), []
    path.mkdir()
    (path / "old").write_text("old")

    def fail_once(*arguments):
        calls.append(arguments)
        if len(calls) == turn:
            raise OSError(errno.ENOSPC, "No space left on device")
        real(*arguments)

    monkeypatch.setattr(os, call, fail_once)
    with pytest.raises(OSError, match=r"No space left on device: '.*model'"):
        write_folder(path)
    assert snapshot(tmp_path) == {str(path / "old"): b"old"}
    write_folder(path)
    assert snapshot(tmp_path) == {str(path / "new"): b"new"}


def test_a_write_leaves_alone_another_that_is_under_way(tmp_path):
    with atomic_write(tmp_path / "out") as first:
        first.write_text("first")
        with atomic_write(tmp_path / "out") as second:
            second.write_text("second")
    assert snapshot(tmp_path) == {str(tmp_path / "out"): b"first"}


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_only_abandoned_drafts_are_removed(tmp_path, monkeypatch, platform):
    fcntl = pytest.importorskip("fcntl")

    def locking(descriptor, mode, size):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(locking=locking, LK_NBLCK=2))
    monkeypatch.setattr(output, "sys", SimpleNamespace(platform=platform))
    with atomic_write(tmp_path / "first") as live:
        live.write_text("first")
        abandoned = shutil.copytree(live.parent, tmp_path / ".spacy-cnn-00000000.partial")
        with atomic_write(tmp_path / "second") as draft:
            draft.write_text("second")
        assert live.exists() and not abandoned.exists()


@pytest.mark.parametrize("refusals", [2, 99])
def test_on_windows_an_open_file_does_not_cost_the_result(tmp_path, monkeypatch, refusals):
    path, real, calls = tmp_path / "out.csv", os.replace, []
    path.write_text("old")

    def replace(*arguments):
        calls.append(arguments)
        if len(calls) <= refusals:
            raise PermissionError(errno.EACCES, "Access is denied")
        real(*arguments)

    monkeypatch.setattr(os, "replace", replace)
    monkeypatch.setattr(output, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(output, "_PAUSES", (0, 0, 0))
    refused = pytest.raises(ValueError, match=r"open in another program.*out\.new-\w+\.csv")
    with refused if refusals == 99 else nullcontext(), atomic_write(path) as draft:
        draft.write_text("new")
    expected = ["old", "new"] if refusals == 99 else ["new"]
    assert [file.read_text() for file in sorted(tmp_path.iterdir())] == expected


def test_a_file_keeps_its_permissions_its_links_and_a_long_name(tmp_path):
    path, link = tmp_path / ("x" * 250), tmp_path / "link"
    path.touch()
    path.chmod(0o660)
    link.symlink_to(path)
    with atomic_write(link) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o660)


def test_a_failure_with_another_file_keeps_that_files_name(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"), atomic_write(tmp_path / "out"):
        Path(tmp_path, "absent").read_text()


def test_writers_in_one_folder_spare_each_others_drafts(tmp_path):
    def write(number):
        with atomic_write(tmp_path / str(number)) as draft:
            draft.write_text("x")

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, range(1000)))
    assert len(list(tmp_path.iterdir())) == 1000
