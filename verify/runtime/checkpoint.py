"""The finished part of a long run, kept in a JSON file so that the run can be resumed."""

import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from verify.errors import InputError
from verify.runtime.files import require_writable, write_file

FORMAT = "verify-checkpoint/1"
_SECONDS_BETWEEN_SAVES = 0.5


class Checkpoint:
    """JSON values by key, valid only for a run with the same `settings`.

    With no path it remembers nothing, so callers need no second code path. Leaving its `with`
    block saves it, after an error or Ctrl-C too.
    """

    def __init__(self, path: str | Path | None, settings: Mapping[str, Any]) -> None:
        require_writable(path)
        self.path = None if path is None else Path(path)
        self._settings = json.loads(json.dumps(settings))
        self.done: dict[str, Any] = self._read(self.path) if self.path else {}
        self._unsaved = False
        self._next_save = 0.0

    def _read(self, path: Path) -> dict[str, Any]:
        try:
            saved = json.loads(path.read_bytes())
        except FileNotFoundError:
            return {}
        except OSError as failure:
            raise InputError(f"{path}: cannot be read: {failure.strerror}") from None
        except (ValueError, RecursionError):
            saved = None
        match saved:
            case {"format": version, "settings": dict(settings), "done": dict(done)} if (
                version == FORMAT
            ):
                keys = sorted({*settings, *self._settings})
                if changed := [k for k in keys if settings.get(k) != self._settings.get(k)]:
                    raise InputError(
                        f"{path}: this checkpoint is from a run that differs in "
                        f"{', '.join(changed)}; delete it, or name another file"
                    )
                return done
        raise InputError(f"{path}: this is not a checkpoint that this version reads")

    def put(self, key: str, value: Any) -> None:
        if self.path:
            self.done[key] = value
            self._unsaved = True
            if time.monotonic() >= self._next_save:
                self.save()

    def save(self) -> None:
        if self.path and self._unsaved:
            started = time.monotonic()
            document = {"format": FORMAT, "settings": self._settings, "done": self.done}
            write_file(self.path, json.dumps(document))
            self._unsaved = False
            # A large file is saved less often, so that saving never takes over the run.
            self._next_save = started + max(
                _SECONDS_BETWEEN_SAVES, 10 * (time.monotonic() - started)
            )

    def __enter__(self) -> "Checkpoint":
        return self

    def __exit__(self, *failure: object) -> None:
        self.save()
