"""One row of the sweep: how it is timed, recorded and ranked."""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from measure import Work, print_heading, print_row

ENOUGH_SECONDS = 0.002
SLOW_SECONDS = 0.02  # past which a peer's first call is no slower than its next


@dataclass
class Race:
    ours: Work
    peer: Work | None = None
    peer_name: str = ""
    limit: float = 0  # the seconds that the bytes need at the ceiling, and a call that has none
    peer_compiles: bool = False  # so that its first call is never the one that counts


# A name, and what makes the inputs: rows that are left out then cost nothing.
Cases = Iterator[tuple[str, Callable[[], Race]]]


@dataclass
class Row:
    """In seconds; 0 for what was not measured."""

    name: str
    ours: float
    first_call: float
    limit: float
    peer: float
    peer_name: str

    def behind_peer(self) -> float:
        return self.ours / self.peer if self.peer else 0

    def behind_limit(self) -> float:
        return self.ours / self.limit if self.limit else 0


def once(work: Work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def warm(work: Work) -> float:
    times = [once(work)]
    while sum(times) < (SLOW_SECONDS if len(times) < 3 else ENOUGH_SECONDS) and len(times) < 100:
        times.append(once(work))
    return statistics.median_low(times)


def time_peer(race: Race) -> float:
    if race.peer is None:
        return 0
    try:
        first = once(race.peer)
    except (RuntimeError, TypeError):  # it lacks the type, or the memory
        return 0
    return first if first > SLOW_SECONDS and not race.peer_compiles else warm(race.peer)


def run(name: str, race: Race) -> Row:
    first = once(race.ours)
    return Row(name, warm(race.ours), first, race.limit, time_peer(race), race.peer_name)


def start_file(path: Path) -> None:
    path.write_text("\t".join(field.name for field in fields(Row)) + "\n")


def append(path: Path, row: Row) -> None:
    cells = (f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in astuple(row))
    with path.open("a") as file:
        print(*cells, sep="\t", file=file)


def print_worst(title: str, rows: list[Row], gap: Callable[[Row], float], most: int) -> None:
    columns = "Case", "anyn, µs", "First call", "Peer", "Its µs", "Gain", "% of the ceiling"
    print_heading(f"{title}: {len(rows)} cases", *columns)
    for row in sorted(rows, key=gap, reverse=True)[:most]:
        times = (f"{seconds * 1e6:,.1f}" for seconds in (row.ours, row.first_call))
        peer = row.peer_name, f"{row.peer * 1e6:,.1f}", f"{row.peer / row.ours:.2f}x"
        share = f"{100 * row.limit / row.ours:.0f}" if row.limit else ""
        print_row(row.name, *times, *(peer if row.peer else ("", "", "")), share)


def print_gaps(rows: list[Row], most: int) -> None:
    behind = [row for row in rows if row.behind_peer() > 1.05]
    print_worst("Over 5% behind a peer", behind, Row.behind_peer, most)
    far = [row for row in rows if row.behind_limit() > 2]
    print_worst("Under half of the ceiling", far, Row.behind_limit, most)
