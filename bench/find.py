#!/usr/bin/env python3
"""anyn.find on the CPU, beside OpenCV's matchTemplate if that is installed: usage: find.py

BUILD_DIR/python must be on the PYTHONPATH. OpenCV's times for matches include finding the best
score of its map once; it has no sad, no count of equal pixels and no u16.
"""

import sys
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Literal

import anyn
import numpy as np
from measure import optional, print_heading, print_row, seconds

cv2 = optional("cv2")
WIDTH, HEIGHT = 1920, 1080


@dataclass
class Case:
    metric: Literal["ssd", "sad", "equal", "ncc"] = "ssd"
    side: int = 64
    top: int = 1  # 0 for the whole map
    kind: str = ""


CASES = [
    *(Case(kind=kind) for kind in ("", "no good match", "gray", "masked", "u16")),
    *(Case(side=side) for side in (3, 16, 256, 1000)),
    *(Case(top=top) for top in (10, 1000, 0)),
    Case("ncc"),
    *(Case("sad", kind=kind) for kind in ("", "no good match", "u16")),
    *(Case("sad", side=256), Case("sad", top=10), Case("sad", top=0)),
    Case("equal", kind="screenshot"),
    Case(kind="in two columns"),
]


@cache
def photograph(seed: int) -> Any:
    """Detail at every scale, which weakens as it gets finer."""
    random = np.random.default_rng(seed)
    frequency = np.hypot(np.fft.fftfreq(HEIGHT)[:, None], np.fft.rfftfreq(WIDTH)) + 1 / WIDTH
    phases = np.exp(2j * np.pi * random.random((3, *frequency.shape)))
    planes = np.fft.irfft2(phases / frequency**1.3)
    colours = np.moveaxis(planes + planes.sum(0), 0, 2)
    return np.ascontiguousarray((128 + colours * 50 / colours.std()).clip(0, 255), np.uint8)


def screenshot() -> Any:
    image = np.full((HEIGHT, WIDTH, 3), 255, np.uint8)
    for x, y, *colour in np.random.default_rng(3).integers(
        0, [WIDTH, HEIGHT, *[256] * 3], (300, 5)
    ):
        image[y : y + 24, x : x + 90] = colour
    return image


def inputs(case: Case) -> tuple[Any, Any]:
    """The sample is a noisy copy of part of the image; in a screenshot, an exact one.

    In two columns, the same pixels make a tall image and a sample of one column.
    """
    image = screenshot() if case.kind == "screenshot" else photograph(1)
    if case.kind == "in two columns":
        columns = image.reshape(-1, 2, 3)
        return columns[WIDTH : WIDTH + case.side**2, :1].copy(), columns
    source = photograph(2) if case.kind == "no good match" else image
    x, y = (WIDTH - case.side) * 2 // 3, (HEIGHT - case.side) * 2 // 3
    sample = source[y : y + case.side, x : x + case.side]
    noise = np.random.default_rng(4).normal(0, 0 if case.kind == "screenshot" else 5, sample.shape)
    sample = (sample + noise).clip(0, 255).astype(np.uint8)
    if case.kind == "gray":
        return sample[..., 0].copy(), image[..., 0].copy()
    if case.kind == "u16":
        return sample * np.uint16(257), image * np.uint16(257)
    if case.kind == "masked":
        offsets = np.linspace(-1, 1, case.side)
        return np.dstack([sample, np.hypot(offsets[:, None], offsets) <= 1]), image
    return sample, image


def with_opencv(case: Case, sample: Any, image: Any) -> None:
    method = cv2.TM_SQDIFF if case.metric == "ssd" else cv2.TM_CCOEFF_NORMED
    mask = sample[..., 3] if case.kind == "masked" else None
    scores = cv2.matchTemplate(
        image, sample if mask is None else sample[..., :3], method, mask=mask
    )
    if case.top:
        cv2.minMaxLoc(scores)


def cells_for(case: Case) -> list[str]:
    sample, image = inputs(case)
    find: Any = partial(anyn.find, top=case.top) if case.top else anyn.find_map
    rivals = [partial(find, sample, image, case.metric, device="cpu", threads=n) for n in (1, 0)]
    if cv2 and case.metric in ("ssd", "ncc") and case.kind != "u16" and case.top <= 1:
        rivals.append(partial(with_opencv, case, sample, image))
    one, every, *peer = (1e3 * time for time in seconds(*rivals, rounds=3))
    theirs = [f"{peer[0]:.0f}", f"{peer[0] / one:.1f}x", f"{peer[0] / every:.0f}x"] if peer else []
    return [f"{one:.0f}", f"{every:.1f}", *(theirs or [""] * 3)]


def main() -> None:
    columns = "Job", "1 thread", "All threads", "OpenCV, all threads", "Gain, 1 thread", "Gain, all"
    print_heading(f"A sample in a {WIDTH} x {HEIGHT} RGB image, on the CPU: ms", *columns)
    for case in CASES:
        wanted = {0: "map", 1: "best"}.get(case.top, f"best {case.top}")
        name = f"`{case.metric}` {wanted}, {case.side} x {case.side}, {case.kind}".rstrip(", ")
        print_row(name, *cells_for(case))


if __name__ == "__main__":
    main() if len(sys.argv) == 1 else sys.exit(__doc__)
