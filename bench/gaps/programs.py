"""The cases of the command line and the server, on files in the page cache."""

import http.client
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from measure import cost, save_tensors, separate_calls

from .inputs import Place
from .rows import Cases, Race


@dataclass(frozen=True)
class Files:
    folder: Path
    place: Place

    @cache  # noqa: B019
    def path(self, count: int, values: str, form: str) -> str:
        path = str(self.folder / f"{count} {values} {form}")
        x = self.place.array("f32", count, values)
        table = x[: count // 7 * 7].reshape(-1, 7)
        match form:
            case "c.npy" | "copy.npy":
                np.save(path, x)
            case "rows.npy":
                np.save(path, table)
            case "fortran.npy":
                np.save(path, np.asfortranarray(table))
            case "big-endian.npy":
                np.save(path, x.astype(">f4"))
            case "stored.npz":
                np.savez(path, x)
            case "997.safetensors":
                save_tensors(path, x[: count // 997 * 997], 997)
            case "column.csv":
                lines = "".join(f"{value:.6f}\n" for value in x[:10_007].tolist())
                Path(path).write_text(lines * (count // 100_000))
        return path


def loaded(path: str) -> Any:
    return np.load(path)["arr_0"] if path.endswith(".npz") else np.load(path)


def succeed(command: list[str], feed: str = "/dev/null") -> None:
    with Path(feed).open("rb") as stdin:
        ended = subprocess.run(
            command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
    if ended.returncode not in (0, 1):
        raise ValueError(ended.stderr)


def commands(files: Files, has_gpu: bool) -> Cases:
    """NumPy is timed within this process, and so is spared its own start."""
    place = files.place
    program = str(place.build / "anyn")
    large = place.large // 4 | 1

    def race(arguments: list[str], size: int) -> Race:
        limit = start + place.limit(size) if size else 0
        return Race(partial(succeed, [program, *arguments]), limit=limit)

    def beside(race: Race, *peer: str, feed: str = "/dev/null") -> Race:
        if shutil.which(peer[0]):
            race.peer, race.peer_name = partial(succeed, list(peer), feed), peer[0]
        return race

    def stats(count: int, values: str, form: str, options: str) -> Race:
        path = files.path(count, values, form)
        case = race(["stats", path, *options.split()], Path(path).stat().st_size)
        if form.endswith(".csv"):
            return beside(case, "datamash", "min", "1", "max", "1", "pstdev", "1", feed=path)
        if ".np" in form and not options and count == large:
            case.peer, case.peer_name = lambda: separate_calls(loaded(path), np.isnan), "NumPy"
        return case

    def compare(count: int, values: str, forms: tuple[str, str], options: str) -> Race:
        paths = files.path(count, values, forms[0]), files.path(count, "normal", forms[1])
        case = race(["compare", *paths, *options.split()], 8 * count)
        return beside(case, "cmp", *paths) if forms[0] == "copy.npy" and not options else case

    start = min(cost([program, "--version"]).wall for _ in range(5))
    reads = [(count, "normal", "c.npy", "") for count in (1, 50_021, 700_001)]
    reads += [(large, values, "c.npy", "") for values in ("normal", "wide", "all NaN")]
    forms = "fortran.npy", "big-endian.npy", "stored.npz", "997.safetensors", "column.csv"
    reads += [(large, "normal", form, "") for form in forms]
    options = ["--histogram", "--axis 0", *["--device gpu"] * has_gpu]
    reads += [(large, "normal", "rows.npy", option) for option in options]
    for read in reads:
        yield f"anyn stats {' '.join(map(str, read))}", partial(stats, *read)

    pairs = [(count, "normal", ("copy.npy", "c.npy"), "") for count in (1, 50_021, 700_001, large)]
    pairs += [(large, values, ("c.npy", "c.npy"), "") for values in ("wide", "all NaN")]
    pairs += [(large, "normal", ("fortran.npy", "rows.npy"), "")]
    pairs += [(large, "normal", ("997.safetensors", "997.safetensors"), "")]
    pairs += [(large, "wide", ("c.npy", "c.npy"), f"--diff {files.folder}/diff.png")]
    for pair in pairs:
        name = f"anyn compare {pair[0]} {pair[1]} {' with '.join(pair[2])} {pair[3][:6]}"
        yield name, partial(compare, *pair)

    def primes(ours: str, peer: str) -> Race:
        return beside(race(["primes", *ours.split()], 0), *peer.split())

    for ours, peer in (
        ("count 97", "primesieve 97"),
        ("count 3e13", "primecount 3e13"),
        ("count 3e14 3e14+7e7", "primesieve 3e14 3e14+7e7"),
        ("list 7e7", "primesieve 7e7 --print"),
        ("nth 3e9", "primecount 3e9 --nth-prime"),
        ("test 2^61-1", "factor 2305843009213693951"),
    ):
        yield f"anyn primes {ours}", partial(primes, ours, peer)
    yield "anyn plan 50021", partial(race, ["plan", "50021", "--arch", "sm_90"], 1)


def requests(files: Files, has_gpu: bool) -> Cases:
    """Beside a new process for the same job on the CPU."""
    program = str(files.place.build / "anyn")

    @cache
    def connection() -> http.client.HTTPConnection:
        command = [program, "serve", "--port", "0"]
        servers.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        assert servers[0].stdout
        return http.client.HTTPConnection(servers[0].stdout.readline().split("/")[2])

    def ask(path: str, body: bytes | None, kind: str) -> None:
        connection().request(
            "POST" if body else "GET", f"/api/{path}", body, {"Content-Type": kind}
        )
        answer = connection().getresponse()
        text = answer.read()
        if answer.status != 200:
            raise ValueError(text)

    def upload(job: str, count: int, form: str, device: str) -> Race:
        path = files.path(count, "normal", form)
        fields = ["file"] if job == "stats" else ["a", "b"]
        head = '--the-end\r\nContent-Disposition: form-data; name="{}"; filename="{}"\r\n\r\n'
        parts = (head.format(field, form).encode() + Path(path).read_bytes() for field in fields)
        body = b"\r\n".join([*parts, b"--the-end--\r\n"])
        ours = partial(ask, f"{job}?device={device}", body, "multipart/form-data; boundary=the-end")
        return Race(ours, partial(succeed, [program, job, *[path] * len(fields)]), "a process")

    def query(path: str, command: str, device: str) -> Race:
        ours = partial(ask, f"{path}&device={device}", None, "text/plain")
        return Race(ours, partial(succeed, [program, *command.split()]), "a process")

    servers: list[subprocess.Popen[str]] = []
    try:
        for device in ["cpu", *["gpu"] * has_gpu]:
            for path, command in (
                ("primes/count?hi=7e10", "primes count 7e10"),
                ("primes/list?hi=7e6&format=text", "primes list 7e6"),
                ("primes/test?n=4033", "primes test 4033"),
                ("plan?n=50021&arch=sm_90", "plan 50021 --arch sm_90"),
            ):
                yield f"HTTP {command} on the {device}", partial(query, path, command, device)
            uploads = (
                (1, "c.npy"),
                (700_001, "c.npy"),
                (700_001, "997.safetensors"),
                (700_001, "column.csv"),
            )
            for count, form in uploads:
                for job in "stats", "compare":
                    name = f"HTTP {job} {count} {form} on the {device}"
                    yield name, partial(upload, job, count, form, device)
    finally:
        for server in servers:
            server.terminate()
            server.wait()
