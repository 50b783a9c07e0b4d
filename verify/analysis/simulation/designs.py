"""The designs of a simulation, and the grid of settings that they run over."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

import numpy as np

from verify.analysis.early_refusal import Shape
from verify.analysis.inputs import DataOptions, chooses, convention_of, data_of
from verify.analysis.limits import MAX_SETTINGS, check_count
from verify.data.datasets import Dataset, Progress, exact_list, load
from verify.data.limits import MAX_CELLS, check_size
from verify.data.model import Model
from verify.data.named_data import named_data
from verify.data.scales import Convention
from verify.errors import InputError
from verify.evaluate.arithmetic import Array

POSTER, MCDONALD_GALARNEAU = "poster", "mcdonald-galarneau"
_GRIDS: dict[str, dict[str, Any]] = {
    POSTER: {"n": 13, "beta0": (50, 1), "sigma2": (1, 2)},
    MCDONALD_GALARNEAU: {"n": 50, "p": 4, "rho": (0.9, 0.99), "sigma2": 1},
}
_PLACES = 12
"""A drawn design is rounded to this many decimals, and is exact from there on."""


@dataclass(frozen=True)
class Setting:
    values: dict[str, Fraction]
    model: Model
    beta: tuple[Fraction, ...] | str
    """On the model's scale; or "pc", the first eigenvector; or "ols", the data's own estimate."""


def settings(
    design: Any,
    response: Any,
    given: Mapping[str, Any],
    beta: Any,
    seed: int,
    options: DataOptions,
    progress: Progress,
    require_room: Callable[[Shape], None] = lambda shape: None,
) -> Iterator[Setting]:
    """`require_room` is given the largest shape before any model is made."""
    name = design.lower() if isinstance(design, str) and design.lower() in _GRIDS else None
    unnamed = isinstance(design, str) and not name and design not in named_data()
    if unnamed and not os.path.isfile(design):
        known = (*_GRIDS, *(key for key, data in named_data().items() if "columns" in data))
        raise InputError(f"there is no design or file `{design}`; the names are {', '.join(known)}")
    grid = _grid(name, given)
    truth = None if beta is None else exact_list(beta, "beta")
    convention = convention_of(options)
    if name is None:
        data = data_of(design, response, options, progress, needs_response=False)
        if not isinstance(data, Dataset):
            raise InputError("a simulation needs rows, which a canonical model does not have")
        require_room(Shape.of(data, convention))
        model = Model(data, convention, progress)
        if not grid and not (data.response_name and model.freedom and not model.fits_exactly):
            grid = {"sigma2": (Fraction(1),)}
        for values in product(*grid.values()):
            truths = truth or ("ols" if data.response_name else "pc")
            yield Setting(dict(zip(grid, values, strict=True)), model, truths)
        return
    if response is not None or chooses(options):
        raise InputError(f"the {name} design has no rows or columns to choose")
    if name == POSTER:
        if options.get("scale", "raw") != "raw" or not convention.intercept:
            raise InputError("the poster's design fixes its scale: standardised columns and ones")
        convention = replace(convention, scale="raw")
    require_room(Shape(int(max(grid["n"])), int(max(grid.get("p", (4,)))) + convention.ones))
    last: tuple[Any, Model] | None = None
    for point in product(*grid.values()):
        at = dict(zip(grid, point, strict=True))
        shape = [at.get(key) for key in ("n", "p", "rho")]
        if last is None or last[0] != shape:
            last = shape, _drawn(name, at, seed, convention, progress)
        slopes = truth or (Fraction(1),) * 4
        yield Setting(at, last[1], (at["beta0"], *slopes) if name == POSTER else truth or "pc")


def _grid(name: str | None, given: Mapping[str, Any]) -> dict[str, tuple[Fraction, ...]]:
    defaults = _GRIDS[name] if name else {"sigma2": None}
    for key, values in given.items():
        if values is not None and key not in defaults:
            whose = f"the {name} design" if name else "a design of your own"
            raise InputError(f"{key} is not a setting of {whose}, which has {', '.join(defaults)}")
    chosen = {key: defaults[key] if given[key] is None else given[key] for key in defaults}
    grid = {key: exact_list(values, key) for key, values in chosen.items() if values is not None}
    check_count("the number of settings", prod(map(len, grid.values())), 1, MAX_SETTINGS)
    for key, least in (("n", 2), ("p", 1)):
        for value in grid.get(key, ()):
            check_count(key, int(value) if value % 1 == 0 else str(value), least, MAX_CELLS)
    if name:
        check_size(int(max(grid["n"])), int(max(grid["p"])) if "p" in grid else 4)
    if any(abs(rho) > 1 for rho in grid.get("rho", ())):
        raise InputError("rho must lie from -1 to 1")
    if any(sigma2 <= 0 for sigma2 in grid.get("sigma2", ())):
        raise InputError("sigma2 must be positive")
    return grid


def _drawn(
    name: str, at: dict[str, Fraction], seed: int, convention: Convention, progress: Progress
) -> Model:
    """X is drawn once and then fixed. Its draws depend only on the seed and its shape."""
    n, p = int(at["n"]), int(at.get("p", 4))
    random = np.random.default_rng([seed, n, p])
    x = (
        _poster(random, n)
        if name == POSTER
        else _mcdonald_galarneau(random, n, p, float(at["rho"]))
    )
    return Model(load(x.round(_PLACES), needs_response=False), convention, progress)


def _poster(random: np.random.Generator, n: int) -> Array:
    first = random.normal((12, 25), 5, (n, 2))
    x = np.hstack([first, random.normal(50, 5, (n, 2)) - first])
    return np.asarray((x - x.mean(axis=0)) / x.std(axis=0, ddof=1))


def _mcdonald_galarneau(random: np.random.Generator, n: int, p: int, rho: float) -> Array:
    z = random.standard_normal((n, p + 1))
    return np.asarray(np.sqrt(1 - rho**2) * z[:, :p] + rho * z[:, p:])
