"""What each paper adds to the report, as `paper/sections.toml` in its folder of `proofs/` says.

A `[[section]]` has a `title`, and may have
- `files`, its claim files. The one with none takes the rest of the folder's.
- `[[section.derive]]`, each with a `title`, an `estimator`, its `for` and the `parts` to derive.
- `figures`, a script whose `write(folder)` draws into the folder and gives the LaTeX.
"""

import runpy
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from verify.runtime.shipped import PROOFS, read_shipped, shipped_folders
from verify.theory.derivation import Derivation
from verify.theory.outline import Outline
from verify.theory.work_out import work_out


class Section(NamedTuple):
    title: str
    files: set[Path]
    derivations: list[tuple[str, Derivation]]
    figures: str


def paper_sections(out: Path) -> list[Section]:
    """The figures are written into `out`."""
    listed = list(_listed())
    taken = {PROOFS / name for _, table in listed for name in table.get("files", ())}
    sections = []
    for folder, table in listed:
        files = {PROOFS / name for name in table.get("files", ())}
        derivations = [(each["title"], _derived(each)) for each in table.get("derive", ())]
        script = table.get("figures")
        figures = runpy.run_path(str(folder / "paper" / script))["write"](out) if script else ""
        sections.append(
            Section(table["title"], files or {*folder.glob("*.toml")} - taken, derivations, figures)
        )
    return sections


def _listed() -> Iterator[tuple[Path, dict[str, Any]]]:
    for folder in shipped_folders():
        if (path := folder / "paper" / "sections.toml").exists():
            yield from ((folder, table) for table in read_shipped(path)["section"])


def _derived(table: dict[str, Any]) -> Derivation:
    outline = Outline(table["estimator"], table["for"], (), ())
    return work_out(outline, [task for task in outline.tasks() if task.section in table["parts"]])
