"""The checkpoint of a run of claims. Its evidence is checked again when it is read back."""

import hashlib
import math
from collections import Counter
from pathlib import Path
from typing import Any

from verify.checking.certificates import certificate_of, replay_one
from verify.checking.decide import Inquiry
from verify.checking.result import Result
from verify.checking.settings import Settings
from verify.errors import InputError
from verify.language import Entry
from verify.runtime.checkpoint import Checkpoint


def open_journal(path: str | Path | None, settings: Settings) -> Checkpoint:
    # `seconds` and `cases` are left out, so that a finished run can be carried further.
    tied = ("seed", "only", "min_p", "max_p", "theorems")
    return Checkpoint(path, {"job": "check"} | {name: getattr(settings, name) for name in tied})


def key_of(entry: Entry) -> str:
    """A claim that has been edited since the run began starts afresh, and the others resume."""
    stated = ascii((entry.text, entry.where, entry.let))
    return f"{entry.name} {hashlib.sha256(stated.encode()).hexdigest()[:16]}"


def record_of(inquiry: Inquiry) -> dict[str, Any]:
    return {
        "rounds": inquiry.tally.rounds,
        "cases": inquiry.tally.cases,
        "cases_by_p": [list(pair) for pair in inquiry.tally.cases_by_p.items()],
        "search_seconds": inquiry.tally.seconds,
        "seconds": inquiry.seconds_spent,
        "certificate": certificate_of(inquiry.result),
    }


def _are_pairs(found: Any) -> bool:
    return isinstance(found, list) and all(
        isinstance(pair, list) and list(map(type, pair)) == [int, int] for pair in found
    )


def resume(inquiry: Inquiry, record: Any) -> None:
    match record:
        case {
            "rounds": int(rounds),
            "cases": int(cases),
            "search_seconds": float(searching),
            "seconds": float(spent),
            "certificate": certificate,
        } if all(0 <= count < math.inf for count in (rounds, cases, searching, spent)) and (
            _are_pairs(by_p := record.get("cases_by_p", []))
        ):
            known = (
                replay_one(certificate, math.inf).result if certificate else Result(inquiry.entry)
            )
            if known is not None and known.claim == inquiry.entry.claim:
                tally = inquiry.tally
                tally.rounds, tally.cases, tally.seconds = rounds, cases, searching
                tally.cases_by_p = Counter(dict(by_p))
                inquiry.seconds_spent = spent
                inquiry.proved, inquiry.refuted = known.proved, known.refuted
                inquiry.bounded, inquiry.reach = known.bounded, known.reach
                return
    raise InputError(f"the checkpoint's record of {inquiry.entry.name} is damaged; delete the file")
