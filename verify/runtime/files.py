"""Output files are written whole or not at all, and never over an input."""

import os
import shutil
import unicodedata
from collections.abc import Iterable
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


def files_among(*given: object) -> tuple[Path, ...]:
    """Those that name a file, by paths that outlast a change of directory."""
    paths = (path for path in given if isinstance(path, str | os.PathLike))
    return tuple(Path(path).absolute() for path in paths if os.path.isfile(path))


def require_safe(*outputs: str | Path | None, inputs: Iterable[Path] = ()) -> None:
    """Refuse outputs that cannot be written, or would overwrite an input or each other."""
    taken = {_identity(path): f"the input {path}" for path in inputs}
    for path in outputs:
        require_writable(path)
        # A device or a pipe, such as /dev/null, holds nothing that could be lost.
        if path is None or (os.path.exists(path) and not os.path.isfile(path)):
            continue
        if (identity := _identity(path)) in taken:
            raise InputError(
                f"{path} is the same file as {taken[identity]}, which would be overwritten; "
                "name another file"
            )
        taken[identity] = f"the output {path}"


def _identity(path: str | Path) -> tuple[object, ...]:
    """What all names of one file share, even before it is made."""
    place = Path(os.path.realpath(path))
    try:
        status = place.stat()
    except OSError:
        # Windows and macOS would make one file of names that differ in case or in accents' form.
        return *_identity(place.parent), unicodedata.normalize("NFC", place.name).casefold()
    return status.st_dev, status.st_ino


def make_folder(path: str | Path) -> None:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as failure:
        raise InputError(f"{path}: this cannot be made a folder: {failure.strerror}") from None


def plot_format(path: Path) -> str:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in ("pdf", "png", "svg"):
        raise InputError(f"{path}: a figure's name ends in .pdf, .png or .svg")
    return kind
