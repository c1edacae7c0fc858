"""The README's plot: the speed of a sum against its size, beside CUB and PyTorch."""

import math
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import anyn
from measure import print_heading, print_row, seconds

from .inputs import torch

WIDTH, HEIGHT = 720, 340
LEFT, RIGHT, TOP, BOTTOM = 56, 704, 56, 296
MOST_MICROSECONDS, LEAST_MICROSECONDS = 1000, 5
GRAY = "#7d8590"  # these colours read on white and on black
LINES = {  # a colour, and dashes for Python
    "anyn, exact": ("#1a9e5c", ""),
    "anyn from Python": ("#1a9e5c", "5 4"),
    "CUB and a copy": ("#3b82f6", ""),
    "PyTorch": ("#e0652e", "5 4"),
}


@dataclass
class Curves:
    card: str
    ceiling: float  # bytes a second
    microseconds: dict[int, list[float]]  # by the count of elements, in the order of LINES


def from_python(x: Any, count: int) -> list[float]:
    """As in bench-gpu, each call gets another part of the array, which is not in L2."""

    def call(add: Callable[[Any], object]) -> None:
        add(next(parts))

    step = len(x) // min(len(x) // (count + 128), 500) // 128 * 128
    parts = cycle([x[start : start + count] for start in range(0, len(x) - count + 1, step)])
    rivals = partial(call, anyn.sum), partial(call, lambda part: part.sum().item())
    return [taken * 1e6 for taken in seconds(*rivals, rounds=21 if count > 1 << 24 else 201)]


def measure(build: Path, ceiling: float) -> Curves:
    report = subprocess.check_output([build / "bench-gpu", "curve"], text=True)
    curves = Curves(report.split(",")[0], ceiling, {})
    x = torch.randn(1 << 29, device="cuda")
    print_heading("The sum of f32, call to answer on the host: µs", "Elements", *LINES)
    for count, ours, cub in re.findall(r"\| (\d+) \| ([\d.]+) \| ([\d.]+) \|", report):
        ours_in_python, pytorch = from_python(x, int(count))
        times = curves.microseconds[int(count)] = [float(ours), ours_in_python, float(cub), pytorch]
        print_row(f"{int(count):,}", *(f"{taken:.1f}" for taken in times))
    return curves


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = GRAY) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def line(points: list[tuple[float, float]], colour: str, dashes: str, width: float) -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    style = f'stroke="{colour}" stroke-width="{width}" stroke-dasharray="{dashes or 0}"'
    return f'<polyline points="{path}" fill="none" {style}/>'


def drawing(curves: Curves) -> str:
    """Both axes are logarithmic."""
    counts = list(curves.microseconds)

    def across(count: float) -> float:
        return LEFT + (RIGHT - LEFT) * math.log(count / counts[0], counts[-1] / counts[0])

    def up(microseconds: float) -> float:
        share = math.log(microseconds / LEAST_MICROSECONDS, MOST_MICROSECONDS / LEAST_MICROSECONDS)
        return BOTTOM - (BOTTOM - TOP) * share

    title = f"Sum of N f32 on an {curves.card}: µs from the call to the answer; lower is better"
    shapes = [f"<title>{title}</title>", text(LEFT, 24, title)]
    for tick in 5, 10, 30, 100, 300, 1000:
        shapes.append(line([(LEFT, up(tick)), (RIGHT, up(tick))], GRAY, "", 0.25))
        shapes.append(text(LEFT - 8, up(tick) + 4, f"{tick:,}", "end"))
    for power in range(3, 9):
        shapes.append(text(across(10**power), BOTTOM + 22, f"10{'³⁴⁵⁶⁷⁸'[power - 3]}", "middle"))
    shapes.append(text(RIGHT, BOTTOM + 22, "N", "end"))
    first = LEAST_MICROSECONDS * curves.ceiling / 4e6
    limit = [(across(count), up(4e6 * count / curves.ceiling)) for count in (first, counts[-1])]
    shapes.append(line(limit, GRAY, "2 3", 1.2))
    shapes.append(text(limit[0][0] + 30, BOTTOM - 8, "the memory's limit"))
    for index, (name, (colour, dashes)) in enumerate(LINES.items()):
        points = [(across(count), up(times[index])) for count, times in curves.microseconds.items()]
        x, y = LEFT + 16 + 190 * (index // 2), TOP + 22 + 20 * (index % 2)
        shapes.append(line(points, colour, dashes, 2.2))
        shapes.append(line([(x, y - 4), (x + 28, y - 4)], colour, dashes, 2.2))
        shapes.append(text(x + 36, y, name, colour=colour))
    frame = f'width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {frame} font-family="sans-serif" font-size="14">'
    )
    return "\n".join([head, *shapes, "</svg>\n"])
