"""The cases of find and of primes. With no peer at hand, a GPU must at least beat the CPU."""

from collections.abc import Callable
from functools import partial
from typing import Any

import anyn
from measure import optional

from .inputs import Place
from .rows import Cases, Race


def beside_cpu(place: Place, job: Callable[..., object]) -> Race:
    if not place.is_gpu:
        return Race(partial(job, device="cpu"))
    return Race(partial(job, device="gpu"), partial(job, device="cpu"), "anyn on the CPU")


def finds(place: Place) -> Cases:
    def case(
        metric: Any, top: int, values: str, shape: tuple[int, ...], part: tuple[int, int]
    ) -> Race:
        height, width, channels = shape
        image = place.array("u8", height * width * channels, values).reshape(shape)
        sample = image[7 : 7 + part[0], 5 : 5 + part[1]]
        job = partial(anyn.find, top=top) if top else anyn.find_map
        race = beside_cpu(place, partial(job, sample, image, metric))
        if not place.is_gpu and metric in ("ssd", "ncc") and (cv2 := optional("cv2")):
            method = cv2.TM_SQDIFF if metric == "ssd" else cv2.TM_CCOEFF_NORMED
            race.peer, race.peer_name = partial(cv2.matchTemplate, image, sample, method), "OpenCV"
        return race

    for shape, parts in (
        ((37, 41, 1), [(5, 3)]),
        ((601, 797, 1), [(1, 1), (3, 5), (33, 47), (1, 701), (501, 3), (590, 790)]),
        ((601, 797, 3), [(3, 5), (33, 47), (201, 303)]),
    ):
        for part in parts:
            jobs = [(metric, 1, "normal") for metric in ("ssd", "sad", "equal", "ncc")]
            if part == (33, 47):
                jobs += ("ssd", 0, "normal"), ("ssd", 100, "normal"), ("sad", 1, "constant")
                jobs += ("ssd", 100, "constant"), ("ncc", 100, "ascending")
            for metric, top, values in jobs:
                name = f"find {metric} {f'top {top}' if top else 'map'} {part} in {shape} {values}"
                yield name, partial(case, metric, top, values, shape, part)


def primes(place: Place) -> Cases:
    def testing(dtype: str, count: int, values: str) -> Race:
        return beside_cpu(place, partial(anyn.is_prime, place.array(dtype, count, values)))

    for low in 0, 7 * 10**9, 3 * 10**14, 2**64 - 10**9:
        for width in 101, 70_001, 30_000_001:
            for job in anyn.count_primes, anyn.primes:
                work = partial(job, low, low + width)
                yield f"{job.__name__} {width} from {low}", partial(beside_cpu, place, work)
    for high in 3 * 10**8, 7 * 10**10, 3 * 10**13:
        yield (
            f"count_primes to {high}",
            partial(beside_cpu, place, partial(anyn.count_primes, high)),
        )
    for n in 11, 70_001, 3 * 10**8, 7 * 10**11:
        yield f"nth_prime {n}", partial(beside_cpu, place, partial(anyn.nth_prime, n))
    for dtype in "u8", "i32", "i64":
        for count in 97, 1_000_003:
            yield f"is_prime {dtype} [{count}]", partial(testing, dtype, count, "wide")
