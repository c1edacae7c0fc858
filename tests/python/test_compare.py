import math

import anyn
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import FLOATS, arrays, shapes, widened


@given(st.data(), shapes, st.booleans())
def test_exact_comparison_between_any_types(data, shape, equal_nan):
    a, b = data.draw(arrays(shape=shape)), data.draw(arrays(shape=shape))
    pairs = zip(widened(a).ravel().tolist(), widened(b).ravel().tolist(), strict=True)
    differing = [
        i
        for i, (x, y) in enumerate(pairs)
        if x != y and not (equal_nan and math.isnan(x) and math.isnan(y))
    ]
    report = anyn.compare(a, b, equal_nan=equal_nan)
    assert report.mismatches == anyn.count_unequal(a, b, equal_nan=equal_nan) == len(differing)
    assert bool(report) == (not differing)
    assert repr(report).startswith("DIFFERENT" if differing else "EQUAL")
    if differing:
        assert report.first.index == differing[0]
        assert report.first.at == np.unravel_index(differing[0], shape)


@given(st.data(), shapes, st.floats(0, 2), st.floats(0, 2))
def test_tolerance_is_isclose(data, shape, rtol, atol):
    a, b = (data.draw(arrays([FLOATS[0], *FLOATS[2:]], shape)) for _ in "ab")
    with np.errstate(all="ignore"):
        close = np.isclose(widened(a), widened(b), rtol, atol, equal_nan=True)
    assert anyn.compare(a, b, rtol=rtol, atol=atol).mismatches == np.sum(~close)


def test_other_rules():
    one = np.ones(3, np.float32)
    above = np.nextafter(one, 2)
    assert anyn.compare(above, one, ulps=1)
    assert anyn.compare(above, one, tol="auto").rtol == 1.3e-6
    assert anyn.compare(above, one).max_ulps.error == 1
    assert anyn.count_unequal(0 * one, -0.0 * one) == 0
    assert anyn.count_unequal(0 * one, -0.0 * one, bitwise=True) == 3
    assert anyn.compare(np.uint64(2**64 - 1), np.int64(-5)).max_abs.error == 2**64 + 4


def test_report_in_a_terminal_and_a_notebook():
    b = np.ones((40, 50), np.float32)
    a = b.copy()
    a[3, 4:6], a[7, 1] = (1.1, 1.5), np.nan
    report = anyn.compare(a, b, tol="auto")
    assert str(report).splitlines() == [
        "DIFFERENT   f32 [40, 50]   rule: |a-b| <= 1e-05 + 1.3e-06*|b|   on cpu",
        "  matching     1,997 of 2,000 (99.85%)",
        "  mismatches   2 finite, all within [3, 4..5]; 1 NaN or infinite, from [7, 1]",
        "  first        [3, 4]   a 1.1   b 1",
        "  worst        [3, 5]   a 1.5   b 1   off by 0.5",
        "  relative     [3, 5]   a 1.5   b 1   off by 0.5*|b|",
        "  in ulps      [3, 5]   a 1.5   b 1   off by 4,194,304 ulps",
        "  rmse         0.0114",
    ]
    assert "|a-b| &lt;= 1e-05" in report._repr_html_()
    assert report._repr_html_().count("<tr>") == 8
    assert str(anyn.stats(a, skip_nan=True)).splitlines()[:3] == [
        "f32 [40, 50]   count 2,000   on cpu",
        "  min    1     at [0, 0]",
        "  max    1.5   at [3, 5]",
    ]


X = np.arange(6, dtype=np.float32)
NAN = np.array([np.nan])


@pytest.mark.parametrize(
    ("actual", "expected", "options"),
    [
        (X * (1 + 1e-6), X, {}),
        (X + 0.5, X, {"rtol": 0, "atol": 0.5}),
        (NAN, NAN, {"equal_nan": True}),
        (X.astype(np.float16), X, {"check_dtype": False}),
        (X * (1 + 1j), X * (1 + 1j), {}),
        ({"x": [X, (1, 2.0, None, 1j, True)]}, {"x": (X, [1, 2 + 1e-9, None, 1j, True])}, {}),
        (np.float64(3), 3.0, {}),
        (1e6 + 0.01j, 1e6 + 0j, {}),
        (1.1e308 + 1.7e308j, 1e308 + 1.7e308j, {"rtol": 0.06, "atol": 0}),
        (np.zeros((0, 3)), np.zeros((0, 3)), {}),
    ],
)
def test_assert_close_passes(actual, expected, options):
    assert anyn.assert_close(actual, expected, **options) is None


@pytest.mark.parametrize(
    ("actual", "expected", "options", "words"),
    [
        (X * (1 + 1e-5), X, {}, "4 finite, all within [2..5]"),
        (NAN, NAN, {}, "no NaN matches"),
        (X.astype(np.float64), X, {}, "the types differ: f64 and f32"),
        (X[None], X, {}, "the shapes differ: [1, 6] and [6]"),
        (X * 1j, X, {}, "only one of them is complex"),
        (X * 1j, X * 2j, {}, "worst      [5]   a 0+5j   b 0+10j   off by 5"),
        (1 + 1j, 0j, {"rtol": 0, "atol": 1.4}, "complex f64 []"),
        (complex(1, np.nan), complex(1, np.nan), {}, "0 of 1"),
        (X[::2], X[::2].copy(), {"check_stride": True}, "the strides differ"),
        ({"a": [X, X + 1]}, {"a": [X, X]}, {}, "['a'][1]: DIFFERENT"),
        ({"a": X}, {"b": X}, {}, "only expected has the keys ['b']"),
        ([X], [X, X], {}, "the lengths differ: 1 and 2"),
        ([None], [X], {}, "[0]: only actual is None"),
        (2**63 + 1, 2**63, {}, "off by 1"),
        (1, 2, {"msg": "mine"}, "mine"),
        (1, 2, {"msg": str.upper}, "IS NOT CLOSE"),
    ],
)
def test_assert_close_fails(actual, expected, options, words):
    with pytest.raises(AssertionError) as raised:
        anyn.assert_close(actual, expected, **options)
    assert words in str(raised.value)


@given(st.data(), shapes, st.floats(0, 2), st.floats(0, 2), st.booleans())
def test_complex_numbers_are_close_by_their_modulus(data, shape, rtol, atol, equal_nan):
    random = np.random.default_rng(data.draw(st.integers(0, 99)))
    parts = random.choice(
        [0, 0.3, -1.7, 9.1, np.nan, np.inf], (2, *shape, 2), p=[0.24] * 4 + [0.02] * 2
    )
    a, b = (np.asarray(z, data.draw(st.sampled_from("FD"))) for z in parts.view(complex)[..., 0])
    a = a.copy(data.draw(st.sampled_from("CF")))
    with np.errstate(all="ignore"):
        close = np.isclose(a.astype(complex), b.astype(complex), rtol, atol, equal_nan)
    rule = {"rtol": rtol, "atol": atol, "equal_nan": equal_nan, "check_dtype": False}
    if close.all():
        anyn.assert_close(a, b, **rule)
        return
    with pytest.raises(AssertionError) as raised:
        anyn.assert_close(a, b, **rule)
    assert f" {close.sum():,} of {close.size:,} " in str(raised.value)
    assert f"first      {np.argwhere(~close)[0].tolist()}" in str(raised.value)


def test_complex_arrays_of_many_blocks():
    b = np.ones((700, 500), np.complex64)
    a = np.asfortranarray(b)
    a[600, 1], a[3, 499], a[650, 0] = 1 + 2j, 2, 3
    with pytest.raises(AssertionError, match=r"(?s)349,997 of.*\[3, 499\].*\[600, 1\] +a 1\+2j"):
        anyn.assert_close(a, b)


def test_python_numbers_keep_their_kind():
    anyn.assert_close(1j, np.complex128(1j))
    anyn.assert_close(2**63, 2**63 - 1, atol=1, rtol=0)
    for actual, expected, why in [
        (1 + 2j, np.array([1.0, 2.0]), r"shapes differ: \[\] and \[2\]"),
        (1j, np.array([1j]), r"shapes differ: \[\] and \[1\]"),
        (1 + 0j, 1.0, "only one of them is complex"),
        (True, False, "True is not False"),
    ]:
        with pytest.raises(AssertionError, match=why):
            anyn.assert_close(actual, expected, atol=1, rtol=0)
