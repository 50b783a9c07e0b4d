"""Output files are written whole or not at all."""

import os
import shutil
from pathlib import Path

from verify.errors import InputError


def write_file(path: str | Path, content: str | bytes) -> None:
    """Write beside the target and rename, so that a kill leaves the old file or the new one."""
    payload = content.encode() if isinstance(content, str) else content
    require_writable(path)
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A device or a pipe, such as /dev/stdout, must be written to and never replaced.
            Path(path).write_bytes(payload)
        else:
            _replace(Path(path).resolve(), payload)
    except OSError as failure:
        raise InputError(f"{path}: cannot be written: {failure.strerror}") from None


def _replace(target: Path, payload: bytes) -> None:
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with draft.open("xb") as file:
            file.write(payload)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def require_writable(*paths: str | Path | None) -> None:
    """Refuse a hopeless output path now, and not at the end of a long run."""
    for path in (Path(path) for path in paths if path is not None):
        if os.path.isdir(path):
            raise InputError(f"{path}: this is a folder; name a file")
        if not os.path.isdir(path.parent):
            raise InputError(f"{path}: there is no folder {path.parent}")
        if not os.access(path if os.path.exists(path) else path.parent, os.W_OK):
            raise InputError(f"{path}: cannot be written: permission denied")


def require_distinct(*paths: str | Path | None) -> None:
    """Refuse a slip that would write one file over another, or over the input."""
    places = [os.path.realpath(path) for path in paths if path is not None]
    for place in places:
        if places.count(place) > 1:
            raise InputError(f"{place}: the same file is named twice, and would be overwritten")


def make_folder(path: str | Path) -> None:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as failure:
        raise InputError(f"{path}: this cannot be made a folder: {failure.strerror}") from None
