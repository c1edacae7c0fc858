#!/usr/bin/env python3
"""Time `anyn serve` over loopback, beside a process for each request.

Usage: bench/server.py BUILD

It needs wrk and curl, and 2 GB in TMPDIR. The server and its load share two cores.
"""

import contextlib
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measure import cost, median, print_heading, print_row, run_on_build

MILLISECONDS = {"us": 1e-3, "ms": 1.0, "s": 1e3}
COUNT = "api/primes/count?hi=10!"
SMALL = "api/primes/test?n=2^61-1"
ENDLESS = "api/primes/count?lo=1e12&hi=1e19&method=sieve"
CURL = ["curl", "--silent", "--fail", "--noproxy", "*"]


@contextlib.contextmanager
def running(*command: str) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def load(title: str, url: str, connections: int, *options: str) -> None:
    command = ["wrk", "-t1", "-d1s", f"-c{connections}", "--latency", *options, url]
    report = subprocess.check_output(command, text=True)
    assert "Non-2xx" not in report, report
    latencies = re.findall(r"(?:50|99)% +([\d.]+)(\w+)", report)
    [rate] = re.findall(r"Requests/sec: +([\d.]+)", report)
    cells = (f"{float(time) * MILLISECONDS[unit]:.3f}" for time, unit in latencies)
    print_row(title, str(connections), *cells, f"{float(rate):,.0f}")


def time_requests(anyn: str, url: str) -> None:
    has_gpu = (
        subprocess.run([anyn, "devices", "--device", "gpu"], capture_output=True).returncode == 0
    )
    devices = ["cpu", "gpu"] if has_gpu else ["cpu"]
    print_heading("Requests", "Job", "Connections", "Median, ms", "99%, ms", "A second")
    for device in devices:
        load(f"Count to 10! on the {device}", f"{url}{COUNT}&device={device}", 1)
        command = [anyn, "primes", "count", "10!", "--device", device]
        process = median([cost(command, 0) for _ in range(3 if device == "cpu" else 1)])
        print_row("The same in a new process", "", f"{process.wall * 1e3:.1f}", "", "")
    load("Count to 10!", url + COUNT, 8)
    with running(*CURL, url + ENDLESS):
        for device in devices:
            load(f"On the {device}, beside an endless count", f"{url}{COUNT}&device={device}", 1)
    load("Test a number", url + SMALL, 8)
    load("The same on a new connection each time", url + SMALL, 8, "-H", "Connection: close")


def print_memory(when: str, pid: int) -> None:
    peak, heap = re.findall(r"(?:VmHWM|RssAnon):\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    print(f"{when}: {int(peak) >> 10} MiB at the peak; {int(heap) >> 10} MiB of heap and stacks")


def time_uploads(url: str, pid: int, folder: Path) -> None:
    file = folder / "data.npy"
    np.save(file, np.resize(np.random.default_rng(1).random(1 << 20, np.float32), 250_000_000))
    print_memory("At the start", pid)
    print_heading("1 GB through /api/stats, to the answer", "Sent as", "MB/s")
    for title, command in [
        ("A form", [*CURL, "-F", f"file=@{file}", f"{url}api/stats"]),
        ("A bare body", [*CURL, "-X", "POST", "-T", str(file), f"{url}api/stats"]),
        ("Copying the file, with no server", ["dd", "bs=128K", f"if={file}", f"of={folder}/copy"]),
    ]:
        print_row(title, f"{1000 / cost(command, 0).wall:,.0f}")
    print_memory("\nAfterwards", pid)


def main(build: Path) -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    anyn = str(build / "anyn")
    with running(anyn, "serve", "--port", "0") as server, tempfile.TemporaryDirectory() as folder:
        assert server.stdout
        url = server.stdout.readline().split()[2]
        time_uploads(url, server.pid, Path(folder))
        time_requests(anyn, url)


if __name__ == "__main__":
    run_on_build(main, __doc__)
