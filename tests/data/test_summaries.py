"""No total becomes a sample, and no sample is taken for a total."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from tests.data.tables import CLEAN, EXPECTED, FRAME, values
from verify import InputError
from verify.data.datasets import load


def line(row, places=2):
    return ",".join(str(round(x, places)) for x in row) + "\n"


def frame(rows):
    rows = np.array(rows)
    return pd.DataFrame(rows, columns=["y", *(f"x{j}" for j in range(1, rows.shape[1]))])


@pytest.mark.parametrize("statistic", ["sum", "mean", "std", "var"])
@pytest.mark.parametrize("places", [0, 1, 3, 15])
def test_with_no_label(read, statistic, places):
    text = CLEAN + line(FRAME.agg(statistic), places)
    with pytest.raises(InputError, match=r"row 15 looks like a .*--drop-rows 15,"):
        read(text)
    assert values(read(text, drop_rows=15)) == EXPECTED
    assert read(text, keep_rows=15).rows == 14


@pytest.mark.parametrize("statistic", ["sum", "mean", "median", "min", "max", "count"])
def test_in_a_frame_with_its_label(statistic):
    with pytest.raises(InputError, match=f"row 14 .`{statistic}`. looks like"):
        load(pd.concat([FRAME, FRAME.agg([statistic])]))


@pytest.mark.parametrize("statistic", ["sum", "mean"])
@pytest.mark.parametrize("on_top", [False, True])
def test_subtotals_are_all_named(read, statistic, on_top):
    text = "y,x1,x2,x3,x4\n"
    for group in (FRAME[:4], FRAME[4:9], FRAME[9:]):
        parts = [group.to_csv(header=False, index=False), line(group.agg(statistic))]
        text += "".join(parts[::-1] if on_top else parts)
    rows = "2,7,13,18" if on_top else "6,12,17,18"
    with pytest.raises(InputError, match=f"--drop-rows {rows},"):
        read(text + line(FRAME.agg(statistic)))


def test_labels_tell_where_the_numbers_do_not(read):
    labelled = FRAME.rename(index="s{}".format).to_csv()
    for foot, rows in [
        ("Grand total,1,2,3,4,5\n", "15"),
        ("SE,1,2,3,4,5\nCV,5,4,3,2,1\n", "15,16"),
    ]:
        with pytest.raises(InputError, match=f"--drop-rows {rows},"):
            read(labelled + foot)
    assert read(labelled.replace("s3", "Total").replace("s12", "Max")).rows == 13


def test_small_and_long_tables():
    long = np.random.default_rng(0).normal(5, 1, (5000, 3))
    for rows in ([[3, 1], [5, 2], [7, 4], [6, 3]], long):
        with pytest.raises(InputError, match=f"row {len(rows) + 1} looks like a total"):
            load(frame([*rows, np.sum(rows, axis=0)]))


def test_a_centre_point_is_a_sample():
    for levels in ([-1, 1], [150.25, 170.75]):
        corners = np.array(list(product(levels, repeat=3)))
        x = np.vstack([corners, corners.mean(axis=0)])
        assert load(frame(np.column_stack([x @ [1.37, 2.11, 0.59], x]))).rows == 9


def test_the_centroid_of_a_mixture_is_a_sample():
    blends = [*np.eye(3), *(1 - np.eye(3)) / 2, np.full(3, 0.333)]
    y = [11.7, 9.4, 16.4, 15.3, 16.9, 10.5, 13.4]
    assert y[-1] == round(np.mean(y[:-1]), 1)
    assert load(frame(np.column_stack([y, blends]))).rows == 7


def test_other_coincidences_are_samples():
    centred = FRAME - FRAME.mean()
    for rows in (centred, [[1, 1], [2, 2], [3, 3]], [[2, 1], [4, 2], [6, 3], [8, 4], [5, 2.5]]):
        assert load(frame(rows)).rows == len(rows)


def test_random_tables_are_not_refused():
    random = np.random.default_rng(1)
    for n, p, spread in product((4, 8, 30), (2, 3, 20), (1, 3, 30)):
        collinear = random.normal(size=(n, 1)) + random.normal(size=(n, p)) / 20
        for x in (random.normal(size=(n, p)), collinear):
            assert load(frame(((x + 2) * spread).round())).rows == n
