"""Options that several commands share, so that each is spelt and explained once."""

from pathlib import Path
from typing import Annotated

from typer import Option

For = Annotated[
    list[str] | None,
    Option("--for", metavar="CONDITIONS", help="Conditions, such as '1 <= q < qstar, k > 0'."),
]
Let = Annotated[
    list[str] | None,
    Option("--let", metavar="DEFINITION", help="Define a name, as in 'b(k) = ridge(2*k)'."),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Tex = Annotated[Path | None, Option("--tex", metavar="FILE", help="Also write LaTeX.")]
Seconds = Annotated[
    float | None, Option("--seconds", help="Time limit for each claim.  [default: 10]")
]
Seed = Annotated[int, Option("--seed", help="Seed of the random draws.")]
Jobs = Annotated[int, Option("--jobs", help="Number of processes.")]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")
]
CheckpointFile = Annotated[
    Path | None,
    Option("--checkpoint", metavar="FILE", help="Save progress here, and resume from it."),
]
Fragment = Annotated[bool, Option("--fragment", help="With --tex, write a fragment to \\input.")]
