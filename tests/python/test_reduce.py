import math

import anyn
import exact
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import FLOATS, arrays, slow, widened

NAMES = "min", "max", "argmin", "argmax", "sum", "mean", "var", "std"


def expected_figure(name, line, dtype, skip_nan, ddof):
    kept = [i for i, value in enumerate(line) if not (skip_nan and math.isnan(value))]
    found = exact.figure(name, [line[i] for i in kept], dtype in FLOATS, ddof)
    return kept[found] if name.startswith("arg") else found


@given(arrays(), st.booleans(), st.integers(0, 2))
def test_whole_arrays(x, skip_nan, ddof):
    line = widened(x).ravel().tolist()
    stats = anyn.stats(x, skip_nan=skip_nan, ddof=ddof)
    assert (stats.count, stats.shape) == (x.size, x.shape)
    assert stats.nan_count == sum(map(math.isnan, line))
    assert stats.inf_count == sum(map(math.isinf, line))
    assert stats.first_nan == next((i for i, v in enumerate(line) if math.isnan(v)), None)
    for name in NAMES:
        try:
            expected = expected_figure(name, line, x.dtype, skip_nan, ddof)
        except ValueError:
            assert getattr(stats, name) is None
            with pytest.raises(ValueError, match=r"no elements|every element|more values"):
                getattr(anyn, name)(x, skip_nan=skip_nan, ddof=ddof)
            continue
        got = getattr(anyn, name)(x, skip_nan=skip_nan, ddof=ddof)
        assert type(got) in (bool, int, float)
        assert exact.agrees(got, expected), name
        assert repr(getattr(stats, name)) == repr(got)


def expected_or_nan(*question):
    try:
        return expected_figure(*question)
    except ValueError:
        return math.nan


@given(arrays(), st.data(), st.booleans(), st.booleans(), st.integers(0, 1))
def test_along_axes(x, data, keepdims, skip_nan, ddof):
    axes = [axis for axis in range(x.ndim) if data.draw(st.booleans())]
    axis = tuple(axis - x.ndim * data.draw(st.booleans()) for axis in axes)
    shape = np.sum(np.zeros(x.shape), axis, keepdims=keepdims).shape
    moved = np.moveaxis(widened(x), axes, range(-len(axes), 0))
    lines = moved.reshape(math.prod(shape), math.prod(x.shape[k] for k in axes)).tolist()
    options = {"keepdims": keepdims, "skip_nan": skip_nan, "ddof": ddof}
    for name in NAMES:
        function = getattr(anyn, name)
        may_be_nan = skip_nan and shape and x.size and x.dtype in FLOATS and "arg" not in name
        figure = expected_or_nan if may_be_nan else expected_figure
        try:
            expected = [figure(name, line, x.dtype, skip_nan, ddof) for line in lines]
        except ValueError:
            with pytest.raises(ValueError, match=r"element|values"):
                function(x, axis, **options)
            continue
        limits = np.iinfo(np.uint64 if x.dtype == np.uint64 else np.int64)
        is_integer_sum = name == "sum" and x.dtype not in FLOATS and shape
        if is_integer_sum and not all(limits.min <= total <= limits.max for total in expected):
            with pytest.raises(OverflowError):
                function(x, axis, **options)
            continue
        got = function(x, axis, **options)
        assert np.shape(got) == shape
        if shape and name in ("min", "max"):
            assert got.dtype == x.dtype
        flat = widened(got).ravel().tolist() if shape else [got]
        assert all(exact.agrees(*pair) for pair in zip(flat, expected, strict=True)), name


def test_a_line_of_skipped_nans_is_nan():
    x = np.array([[1, math.nan, 3], [math.nan] * 3], np.float32)
    for name, first in ("min", 1), ("max", 3), ("mean", 2), ("var", 1), ("std", 1):
        np.testing.assert_array_equal(getattr(anyn, name)(x, 1, skip_nan=True), [first, math.nan])
    with pytest.raises(ValueError, match="every element"):
        anyn.argmax(x, 1, skip_nan=True)


def test_axes_may_be_any_sequence_of_integers():
    x = np.arange(24).reshape(2, 3, 4)
    for axis in np.array([0, 1]), [np.int8(1), -3], range(2), iter((0, 1)):
        assert anyn.sum(x, axis).tolist() == [60, 66, 72, 78]
    for axis in np.array([2]), np.array(2), np.int64(-1):
        assert anyn.sum(x, axis).tolist() == x.sum(2).tolist()


def test_a_broadcast_is_read_once():
    x = np.broadcast_to(np.array([1, 5, 3], np.float32), (2**40, 3))
    assert anyn.sum(x, 0).tolist() == [2**40, 5 * 2**40, 3 * 2**40]


@given(st.lists(st.floats(-1e300, 1e300), max_size=40))
def test_sum_is_fsum(line):
    assert anyn.sum(np.array(line)) == math.fsum(line)


def test_sums_past_64_bits():
    assert anyn.sum(np.full(5, 2**64 - 1, np.uint64)) == 5 * (2**64 - 1)
    assert anyn.sum(np.full(4, -(2**63), np.int64)) == -(2**65)
    assert anyn.sum(np.array([2**63], np.uint64)) == 2**63


def test_f32_is_rounded_once():
    x = np.array([[1, 2.0**-24, 2.0**-80]], np.float32)  # by way of f64 it would tie, and be 1
    above_one = 1 + 2.0**-23
    assert anyn.sum(x, dtype=np.float32) == above_one
    assert anyn.sum(x, 1, dtype="float32").tolist() == [above_one]
    out = np.zeros(1, np.float32)
    assert anyn.sum(x, 1, out=out) is out
    assert out.tolist() == [above_one]
    assert anyn.sum(x, 1).dtype == np.float64


@slow
def test_rows_past_32_bits():
    ones = np.broadcast_to(np.ones(2**31, np.uint8), (3, 2**31))
    assert anyn.sum(ones, axis=1).tolist() == [2**31] * 3


@slow
def test_long_columns_do_not_drift():
    assert anyn.mean(np.ones((20_000_000, 2), np.float32), axis=0).tolist() == [1, 1]


@slow
def test_slabs_keep_their_places():
    x = np.zeros((2, 3, 2**27 + 5), np.uint8)
    x[1, 2, 77] = x[1, 2, 99] = 9
    x[0, 1, 2**27] = 3
    stats = anyn.stats(x)
    assert (stats.argmax, stats.sum, stats.count) == (5 * x.shape[2] + 77, 21, x.size)
    assert anyn.argmax(x, axis=2).tolist() == [[0, 2**27, 0], [0, 0, 77]]
    report = anyn.compare(x, np.zeros(x.shape, np.uint8))
    assert (report.first.at, report.max_abs.at) == ((0, 1, 2**27), (1, 2, 77))
    assert report.region == ((0, 1), (1, 2), (77, 2**27))
    assert anyn.histogram(x, [0, 1, 5, 9])[0].tolist() == [x.size - 3, 1, 2]


@given(arrays(), st.lists(st.floats(-300, 300), min_size=2, max_size=6))
def test_histogram_with_edges(x, edges):
    edges.sort()
    counts, returned = anyn.histogram(x, edges)
    assert returned.tolist() == edges
    assert counts.tolist() == np.histogram(x.astype(float), edges)[0].tolist()


@pytest.mark.parametrize("span", [None, (-1, 2.5), (1, 1)])
def test_histogram_with_equal_bins(span):
    x = np.random.default_rng(1).standard_normal((50, 7))
    for got, expected in zip(anyn.histogram(x, 13, span), np.histogram(x, 13, span), strict=True):
        np.testing.assert_array_equal(got, expected, strict=True)


@pytest.mark.parametrize("line", [[2**62 - 1, 2**62 + 4097], [-1.7e308, 1.7e308], [5.0, 5.0]])
def test_histogram_range_holds_every_element(line):
    assert anyn.histogram(np.array(line), 3)[0].sum() == 2
