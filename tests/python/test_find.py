"""find and find_map, against sums that NumPy takes over every window."""

import anyn
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view


def noise(*shape, dtype=np.uint8, levels=None):
    levels = levels or np.iinfo(dtype).max + 1
    return np.random.default_rng(shape).integers(0, levels, shape).astype(dtype)


def expected_map(sample, image, metric, scored=...):
    windows = sliding_window_view(image.astype(np.int64), sample.shape)[:, :, 0]
    ours = sample.astype(np.int64)[scored].reshape(-1, sample.shape[2])
    theirs = windows[:, :, scored].reshape(*windows.shape[:2], *ours.shape)
    if metric == "equal":
        return (theirs == ours).all(3).sum(2)
    if metric != "ncc":
        return (abs(theirs - ours) ** (2 if metric == "ssd" else 1)).sum((2, 3))

    def comoment(a, b):
        return ours.size * (a * b).sum((-2, -1)) - a.sum((-2, -1)) * b.sum((-2, -1))

    return comoment(theirs, ours) / np.sqrt(comoment(theirs, theirs) * float(comoment(ours, ours)))


@pytest.mark.parametrize("metric", ["ssd", "sad", "equal", "ncc"])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_maps_and_matches(metric, dtype):
    image = noise(40, 90, 3, dtype=dtype)
    sample = image[33:, 81:].copy()
    sample[0, 0, 1] ^= 4
    expected = expected_map(sample, image, metric)
    np.testing.assert_array_equal(anyn.find_map(sample, image, metric), expected, strict=True)
    matches = anyn.find(sample, image, metric, top=3, device="cpu")
    assert vars(matches[0]) == {
        **{"x": 81, "y": 33, "score": expected[33, 81]},
        **{"equal_pixels": 62, "percent_equal": 6200 / 63},
    }
    assert [match.score for match in matches] == [expected[m.y, m.x] for m in matches]
    assert (len(matches), matches.pixels, matches.device) == (3, 63, "cpu")
    assert anyn.find(sample, image, metric, top=None, threshold=matches[0].score) == matches[:1]


def test_alpha():
    sample, image = noise(5, 6, 4, levels=3), noise(20, 30, 4, levels=3)
    scored = sample[..., 3] != 0
    expected = expected_map(sample[..., :3], image[..., :3], "ssd", scored)
    for other in image, image[..., :3]:
        np.testing.assert_array_equal(anyn.find_map(sample, other), expected)
    assert anyn.find(sample, image).pixels == scored.sum()
    whole = expected_map(sample, image, "ssd")
    np.testing.assert_array_equal(anyn.find_map(sample, image, alpha=False), whole)


@pytest.mark.parametrize(
    "arrange",
    [
        lambda x: x[::-1],
        lambda x: x[::2, ::-2],
        lambda x: x[..., ::-1],
        lambda x: x[..., 1],
        lambda x: x[3, :, 0],
        lambda x: x.transpose(1, 0, 2),
        lambda x: np.broadcast_to(x[0], x.shape),
        lambda x: x[..., 0] > 100,
        lambda x: memoryview(x[:, ::2]),
    ],
)
def test_any_layout(arrange):
    sample, image = arrange(noise(6, 8, 3)), arrange(noise(30, 40, 3))
    got = np.asarray(anyn.find_map(sample, image, "sad"))
    assert got.ndim == min(image.ndim, 2)
    plain = [np.atleast_3d(np.ascontiguousarray(x, np.uint8)) for x in (sample, image)]
    np.testing.assert_array_equal(np.atleast_2d(got), expected_map(*plain, "sad"))


def test_bytes_and_outputs():
    assert [match.x for match in anyn.find(b"an", b"banana", top=None, threshold=0)] == [1, 3]
    assert anyn.find_map(b"an", b"banana", "equal").tolist() == [0, 2, 0, 2, 0]
    assert anyn.find(b"an", b"banana", top=0) == []
    assert anyn.find(b"aa", b"banana", "ncc") == []
    sample, image, out = noise(3, 3), noise(9, 9), np.zeros((7, 7), np.int32)
    assert anyn.find_map(sample, image, out=out) is out
    np.testing.assert_array_equal(out, anyn.find_map(sample, image))
    assert anyn.find_map(sample, image, "ncc", dtype=np.float32).dtype == np.float32


def test_refusals():
    sample, image = noise(3, 3), noise(9, 9)
    for error, cause, call in [
        (TypeError, "float", lambda: anyn.find(sample / 2, image)),
        (TypeError, "i64", lambda: anyn.find(sample, image.astype(np.int64))),
        (ValueError, "larger", lambda: anyn.find_map(image, sample)),
        (ValueError, "empty", lambda: anyn.find(sample[:0], image)),
        (ValueError, "transparent", lambda: anyn.find(np.zeros((2, 2, 2), "u1"), image)),
        (ValueError, "4 channels", lambda: anyn.find(sample, noise(3, 9, 9))),
        (ValueError, "channels", lambda: anyn.find(sample, noise(9, 9, 3))),
        (ValueError, "no metric", lambda: anyn.find(sample, image, "mse")),
        (ValueError, "negative", lambda: anyn.find(sample, image, top=-1)),
        (ValueError, "whole number", lambda: anyn.find(sample, image, threshold=0.9)),
        (ValueError, "-1 to 1", lambda: anyn.find(sample, image, "ncc", threshold=90)),
        (ValueError, "NaN", lambda: anyn.find(sample, image, "ncc", threshold=np.nan)),
        (ValueError, "shape", lambda: anyn.find_map(sample, image, out=np.zeros(49, "i8"))),
        (TypeError, "`out`", lambda: anyn.find_map(sample, image, out=np.zeros((7, 7)))),
        (TypeError, "not f32", lambda: anyn.find_map(sample, image, dtype="f32")),
        (OverflowError, "u32", lambda: anyn.find_map(*[image.astype("u2")] * 2, dtype="u32")),
    ]:
        with pytest.raises(error, match=cause):
            call()
