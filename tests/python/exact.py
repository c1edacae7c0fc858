"""What each figure should be for a list of Python numbers, from fractions."""

import math
from fractions import Fraction

import numpy as np


def rounded(value):
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def total(line):
    """A fraction, or a float if that is not finite."""
    special = [value for value in line if not math.isfinite(value)]
    return sum(special) if special else sum(map(Fraction, line), Fraction())


def variance(line, ddof):
    if not all(map(math.isfinite, line)):
        return math.nan
    squares = sum(Fraction(value) ** 2 for value in line)
    return (squares - total(line) ** 2 / len(line)) / (len(line) - ddof)


def root(value):
    if isinstance(value, float):
        return value
    scale = 1 << 1200
    return Fraction(math.isqrt(value.numerator * scale**2 // value.denominator), scale)


def figure(name, line, of_floats, ddof=0):
    """Raises ValueError if there are too few values."""
    if name == "sum":
        return rounded(total(line)) if of_floats else sum(line)
    if len(line) <= (ddof if name in ("var", "std") else 0):
        raise ValueError
    if name == "mean":
        return rounded(total(line) / len(line))
    if name in ("var", "std"):
        return rounded(variance(line, ddof) if name == "var" else root(variance(line, ddof)))
    column = np.array(line, dtype=float if of_floats else object)
    return getattr(np, name)(column)


def agrees(got, expected):
    return got == expected or (math.isnan(got) and math.isnan(expected))
