"""The claim files that ship in `proofs/`."""

from functools import cache

from verify.language.claimfile import ClaimFile, Entry, read_claim_file
from verify.runtime.shipped import shipped_folders


@cache
def shipped_files() -> tuple[ClaimFile, ...]:
    """Every file, in reading order. A proof may use only what comes before it."""
    paths = [path for folder in shipped_folders() for path in sorted(folder.glob("*.toml"))]
    return tuple(read_claim_file(path, parse=False, encoding="utf-8") for path in paths)


def shipped_entries() -> tuple[Entry, ...]:
    return tuple(entry for file in shipped_files() for entry in file.entries)
