"""Monte Carlo risk of any estimator, with its closed form beside it where there is one."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np
from flint import arb

from verify.analysis.digits.precision import as_text, settle
from verify.analysis.early_refusal import Shape, require_room
from verify.analysis.estimators import criteria
from verify.analysis.estimators.formulas import Estimator, as_tuple, read_estimators, within_rank
from verify.analysis.inputs import DataOptions, evaluating
from verify.analysis.limits import MAX_REPS, check_count
from verify.analysis.results import FromFiles
from verify.analysis.samples.ball_sample import BallSample
from verify.analysis.samples.float_sample import FloatDesign, FloatSample
from verify.analysis.samples.scope import SplitTie, scope_for
from verify.analysis.simulation import designs
from verify.analysis.simulation.designs import Setting
from verify.data.datasets import Progress, quiet
from verify.errors import InputError, TooLarge
from verify.evaluate.arithmetic import Array, Undefined, dot
from verify.evaluate.balls import Balls
from verify.evaluate.floats import Diverged, Floats
from verify.language.calculus.moments import Nonlinear
from verify.language.terms import BETA, Term, X, Y, subterms
from verify.runtime.checkpoint import Checkpoint
from verify.runtime.files import files_among, require_safe
from verify.runtime.workers import Workers

DIGITS = 15
_USUAL = ("ols", "ridge(HKB)", "ridge(k_mse)", "liu(d_opt)")
_WITH_NO_VARIANCE = ("ols", "ridge(k_gcv)", "pls(1)")
_POSTERS = ("ols", "ridge(k_mse)", "chen_emura(k_mse)")
_MOST_IN_A_BLOCK = 5000
_NUMBERS_IN_A_BLOCK = 2**22


@dataclass(frozen=True)
class Risk:
    """Of one estimator at one setting, on the model's scale."""

    setting: dict[str, float]
    estimator: str
    mse: float
    se: float
    """The Monte Carlo standard error of `mse`."""
    bias2: float
    var: float
    closed_form: dict[str, Any] | None
    """`bias2`, `var` and `mse` as mpmath numbers, if the estimator is affine in `ols`."""


@dataclass(frozen=True)
class Simulation(FromFiles):
    design: str
    scale: str
    scale_meaning: str
    beta: str
    reps: int
    seed: int
    results: list[Risk]
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        found = asdict(self)
        del found["sources"]
        for risk in found["results"]:
            risk["closed_form"] = as_text(risk["closed_form"], DIGITS)
        return found


class _Job(NamedTuple):
    """One setting, ready to send to a worker."""

    design: FloatDesign
    beta: Array
    sigma2: float
    estimators: list[tuple[str, Term]]

    def blocks(self, reps: int) -> Iterator[int]:
        """Their sizes depend on nothing but the design, so neither do the draws."""
        each = max(len(self.design.live) * len(self.beta), self.design.rows)
        size = max(1, min(_MOST_IN_A_BLOCK, _NUMBERS_IN_A_BLOCK // each))
        return (min(size, reps - start) for start in range(0, reps, size))


def simulate(
    design: Any = designs.POSTER,
    response: Any = None,
    *,
    estimator: str | Sequence[str] = (),
    let: str | Sequence[str] = (),
    reps: int = 10_000,
    seed: int = 0,
    n: Any = None,
    p: Any = None,
    rho: Any = None,
    beta0: Any = None,
    beta: Any = None,
    jobs: int = 1,
    executor: Executor | None = None,
    scheduler: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
    **options: Unpack[DataOptions],
) -> Simulation:
    """The risk of each estimator over `reps` samples of normal errors, at every setting.

    `design` is "poster", "mcdonald-galarneau", or an X of your own as a file, an array or a
    DataFrame. Each of `n`, `p`, `rho`, `beta0` and `sigma2` is a value or a list of values.
    """
    check_count("reps", reps, 2, MAX_REPS)
    check_count("the seed", seed, 0, 2**63)
    show, named = progress or quiet, isinstance(design, str | os.PathLike)
    name = os.fspath(design) if named else "your own X"
    path = None if checkpoint is None else Path(checkpoint)
    require_safe(path, inputs=files_among(design))
    asked = read_estimators(estimator, let)
    grid = {"n": n, "p": p, "rho": rho, "beta0": beta0, "sigma2": options.pop("sigma2", None)}
    notes: dict[str, None] = {}
    prepared, fits = [], partial(_require_room, [each.term for each in asked])
    for setting in designs.settings(design, response, grid, beta, seed, options, show, fits):
        model = setting.model
        usual = _POSTERS if name == designs.POSTER else _USUAL
        chosen = asked or read_estimators(usual if model.freedom else _WITH_NO_VARIANCE, let)
        estimators, cuts = within_rank(chosen, model.rank)
        prepared.append(_prepare(setting, estimators))
        notes |= dict.fromkeys([*model.design_notes, *cuts])
        if model.rank < len(model.names) and not isinstance(setting.beta, str):
            notes["Risk is measured from the estimable part of beta."] = None
    jobs_ = [job for job, _, _ in prepared]
    tasks = ((job, size, [seed, at]) for job in jobs_ for at, size in enumerate(job.blocks(reps)))
    run = {"simulate": _fingerprint(jobs_), "let": list(as_tuple(let)), "reps": reps, "seed": seed}
    results: list[Risk] = []
    with Workers(jobs, executor, scheduler) as workers, Checkpoint(path, run) as saved:
        answers = iter(workers.map(_run_block, tasks, saved))
        for at, (job, values, closed) in enumerate(prepared, 1):
            blocks = islice(answers, sum(1 for _ in job.blocks(reps)))
            status = partial(_status, show, f"setting {at} of {len(prepared)}", reps)
            totals = zip(job.estimators, _pooled(blocks, status), closed, strict=True)
            results += [Risk(values, text, *risk, form) for (text, _), risk, form in totals]
    meaning = model.convention.meaning
    if name == designs.POSTER:
        meaning = f"standardised columns, then {meaning}"
    return Simulation(
        name,
        model.scale,
        meaning,
        _beta_text(setting),
        reps,
        seed,
        results,
        [*notes],
        sources=files_among(design, path),
    )


def _require_room(terms: list[Term], shape: Shape) -> None:
    if any(map(_reads_rows, terms)):
        Balls.require_room(shape.rows, shape.columns)
    require_room(terms, shape, Floats.require_room)


def _status(show: Progress, place: str, reps: int, done: int) -> None:
    show(f"{place}: {done:,} of {reps:,} samples")


def _beta_text(setting: Setting) -> str:
    if isinstance(setting.beta, str):
        return "the OLS estimate" if setting.beta == "ols" else "the first eigenvector of S"
    entries = [f"{float(value):g}" for value in setting.beta]
    return f"({', '.join(['beta0', *entries[1:]] if 'beta0' in setting.values else entries)})"


def _fingerprint(jobs: Iterable[_Job]) -> str:
    digest = hashlib.sha256()
    for design, beta, sigma2, estimators in jobs:
        texts = [text for text, _ in estimators]
        digest.update(repr((sigma2, design.rows, design.freedom, design.centred, texts)).encode())
        digest.update(b"".join(x.tobytes() for x in (design.eigenvalues, design.basis, beta)))
    return digest.hexdigest()


def _reads_rows(term: Term) -> bool:
    for part in subterms(term):
        inside = part.op == "external" and any(map(_reads_rows, part.value.hidden))
        if inside or part in (X, Y) or (part.op == "external" and part.name.endswith("_press")):
            return True
    return False


def _prepare(setting: Setting, estimators: list[Estimator]) -> tuple[_Job, dict[str, float], Any]:
    """The design in float64 and the closed forms, both from the certified spectrum."""
    model, truth = setting.model, setting.beta
    if not isinstance(truth, str) and len(truth) != len(model.names):
        extra = "beta0" in setting.values
        raise InputError(f"beta has {len(truth) - extra} entries, not {len(model.names) - extra}")
    assert model.rows is not None
    rows, floats = model.rows, list[_Job]()

    def compute(sample: BallSample) -> list[Any]:
        numbers = sample.numbers
        if truth == "pc":
            sample.beta = numbers.unit_vector(0, sample.rank)
        elif not isinstance(truth, str):
            given = np.array([numbers.number(truth[j]) for j in model.live], object)
            sample.beta = numbers.times(sample.basis().T, given)
        if "sigma2" in setting.values:
            sample.sigma2 = numbers.number(setting.values["sigma2"])
        needs_rows = any(_reads_rows(each.term) for each in estimators)
        design = FloatDesign(
            sample.eigenvalues.astype(float),
            sample.groups,
            sample.basis().astype(float),
            rows,
            model.centred,
            model.freedom,
            model.live,
            len(model.names),
            sample.design().astype(float) if needs_rows else None,
        )
        terms = [(each.text, each.term) for each in estimators]
        floats[:] = [_Job(design, sample.beta.astype(float), float(sample.sigma2), terms)]
        return [_closed_form(sample, each) for each in estimators]

    closed, _ = settle(model, compute, DIGITS)
    (job,) = floats
    values = {key: int(x) if x % 1 == 0 else float(x) for key, x in setting.values.items()}
    return job, {**values, "sigma2": values.get("sigma2", job.sigma2)}, closed


def _closed_form(sample: BallSample, estimator: Estimator) -> dict[str, arb] | None:
    if any(part.op == "external" for part in subterms(estimator.term)):
        return None
    # The data's own ols is only a stand-in here, and a fault at it is reported by the samples.
    with suppress(Nonlinear, TooLarge, Undefined, SplitTie):
        bias2, var = (criteria.risk(sample, estimator.term, {}, name) for name in ("bias2", "var"))
        return {"bias2": bias2, "var": var, "mse": bias2 + var}
    return None


def _run_block(task: tuple[_Job, int, list[int]]) -> list[list[Any]]:
    """For each estimator: the count; the mean and spread of the loss; the same of the error."""
    job, size, seed = task
    batch, found = FloatSample.draw(job.design, job.beta, job.sigma2, size, seed), []
    for text, term in job.estimators:
        with evaluating(text), np.errstate(all="ignore"):
            errors = _errors(batch, term)
            losses = dot(errors, errors)
            if not np.isfinite(spread := losses.var() * size):
                bad = np.count_nonzero(~np.isfinite(losses * losses))
                raise Undefined(f"it has no finite value in {bad:,} of {size:,} samples")
        bias, scatter = errors.mean(axis=1).tolist(), float(errors.var(axis=1).sum() * size)
        found.append([size, float(losses.mean()), float(spread), bias, scatter])
    return found


def _errors(batch: FloatSample, term: Term) -> Array:
    scope = scope_for(batch, term)
    try:
        errors = scope.value(term) - scope.value(BETA)
    except Diverged as split:
        errors = np.empty((scope.width, len(batch.rss)))
        for mask in (split.mask, ~split.mask):
            errors[:, mask] = _errors(batch.select(mask), term)
    return np.broadcast_to(errors, (scope.width, len(batch.rss)))


def _pooled(
    blocks: Iterable[list[list[Any]]], status: Any
) -> list[tuple[float, float, float, float]]:
    """mse, se, bias2 and var for each estimator.

    The variance is pooled by itself, since mse less bias2 is only noise where the bias dominates.
    """
    count, totals = 0, list[list[Any]]()
    for block in blocks:
        totals = totals or [[0.0] * 4 for _ in block]
        for total, (size, loss, spread, bias, *scatter) in zip(totals, block, strict=True):
            # A checkpoint of version 0.1.0 does not hold the scatter.
            (own,) = scatter or [size * max(loss - np.dot(bias, bias), 0)]
            total[:2] = _merged(count, total[0], total[1], size, loss, spread)
            total[2:] = _merged(count, total[2], total[3], size, np.array(bias), own)
        count += size
        status(count)
    return [
        (mse, (spread / (count - 1) / count) ** 0.5, float(bias @ bias), scatter / count)
        for mse, spread, bias, scatter in totals
    ]


def _merged(
    count: int, mean: Any, spread: float, size: int, new_mean: Any, new_spread: float
) -> tuple[Any, float]:
    """Chan's rule for the mean of two samples and their squared distances from it."""
    share, step = size / (count + size), new_mean - mean
    return mean + share * step, float(spread + new_spread + np.dot(step, step) * count * share)
