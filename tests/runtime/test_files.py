import os
import stat

import pytest

from verify.errors import InputError
from verify.runtime.files import require_writable, write_file


def test_writes_utf8_and_leaves_no_draft(tmp_path):
    write_file(tmp_path / "out.tex", "λ\n")
    assert (tmp_path / "out.tex").read_bytes() == "λ\n".encode()
    assert os.listdir(tmp_path) == ["out.tex"]


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    (target := tmp_path / "out").write_text("old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(InputError, match="No space left"):
        write_file(target, "new")
    assert target.read_text() == "old"
    assert os.listdir(tmp_path) == ["out"]


def test_a_link_and_the_permissions_survive(tmp_path):
    (target := tmp_path / "real").write_text("old")
    target.chmod(0o600)
    (link := tmp_path / "link").symlink_to(target)
    write_file(link, b"new")
    assert link.is_symlink() and target.read_text() == "new"
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_file(pipe, "text")
    assert os.read(reader, 10) == b"text"
    os.close(reader)


def test_hopeless_paths_are_refused(tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        require_writable(None, tmp_path)
    with pytest.raises(InputError, match="no folder"):
        require_writable(tmp_path / "missing" / "out")
