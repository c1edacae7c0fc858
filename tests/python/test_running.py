"""Figures of data that comes in chunks."""

import copy
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import anyn
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import DTYPES, arrays, shapes


def joined(chunks):
    return np.concatenate([chunk.ravel() for chunk in chunks])


def in_two_halves(running, chunks, cut):
    """The second half goes through a pickle, as it would from a worker."""
    halves = running, copy.copy(running)
    for i, chunk in enumerate(chunks):
        halves[i >= cut].add(*chunk)
    return (halves[0] + pickle.loads(pickle.dumps(halves[1]))).result()


@given(st.data(), st.sampled_from(DTYPES), st.booleans(), st.integers(0, 4))
def test_stats_are_those_of_the_joined_chunks(data, dtype, skip_nan, cut):
    chunks = data.draw(st.lists(arrays([dtype]), min_size=1, max_size=4))
    got = in_two_halves(anyn.RunningStats(skip_nan=skip_nan, ddof=1), zip(chunks), cut)
    want = anyn.stats(joined(chunks), skip_nan=skip_nan, ddof=1)
    assert repr(sorted(vars(got).items())) == repr(sorted(vars(want).items()))


@given(st.data(), st.tuples(*[st.sampled_from(DTYPES)] * 2), st.integers(0, 3))
def test_a_comparison_is_that_of_the_joined_chunks(data, dtypes, cut):
    pairs = [
        [data.draw(arrays([dtype], shape)) for dtype in dtypes]
        for shape in data.draw(st.lists(shapes, min_size=1, max_size=3))
    ]
    got = in_two_halves(anyn.RunningComparison(atol=1), pairs, cut)
    want = anyn.compare(*map(joined, zip(*pairs, strict=True)), atol=1)
    assert repr(sorted(vars(got).items())) == repr(sorted((vars(want) | {"region": None}).items()))


def stats_of(start):
    return anyn.RunningStats().add(np.arange(start, start + 100))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_workers_share_the_chunks():
    with multiprocessing.get_context("fork").Pool(2) as pool:
        total = sum(pool.map(stats_of, range(0, 500, 100)), anyn.RunningStats())
    assert total.result() == anyn.stats(np.arange(500))
    shared = anyn.RunningStats()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(shared.add, [np.ones(5000)] * 400))
    assert shared.result().sum == 2_000_000


def test_what_does_not_fit_is_refused_and_changes_nothing():
    running = anyn.RunningStats()
    assert repr(running) == "an empty RunningStats"
    with pytest.raises(ValueError, match="no chunk"):
        running.result()
    before = running.add(np.ones(3)).result()
    with pytest.raises(TypeError, match="were f64, but this is f32"):
        running.add(np.ones(3, np.float32))
    with pytest.raises(ValueError, match="different arguments"):
        running += anyn.RunningStats(ddof=1)
    with pytest.raises(TypeError, match="cannot take a RunningComparison"):
        running += anyn.RunningComparison()
    assert running.result() == before
    assert "3 finite" in repr(anyn.RunningComparison().add(np.ones(3), np.zeros(3)))
