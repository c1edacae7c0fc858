"""Running `anyn compare`, and working out its figures independently."""

import json
import math
import subprocess
from fractions import Fraction

from program import DEVICE, PATIENCE, REPORTED, ProgramTest

# Which sides come through pipes.
EVERY_WAY = "", "a", "b", "ab"


class CompareTest(ProgramTest):
    def start_comparing(self, a, b, options="", piped="", **process):
        """`a` and `b` are contents, which become files of those names."""
        paths, pipes = [], []
        for name, content in ("a", a), ("b", b):
            paths.append(self.file(content, name))
            if name in piped:
                cat = subprocess.Popen(["cat", name], cwd=self.folder, stdout=subprocess.PIPE)
                self.addCleanup(cat.__exit__, None, None, None)
                pipes.append(cat.stdout.fileno())
                paths[-1] = f"/dev/fd/{pipes[-1]}"
        args = "compare", *paths, *options.split(), "--device", DEVICE
        return self.start(*args, pass_fds=pipes, **process)

    def answer(self, process, feed=None):
        """Whether the exit status says "same", and the output."""
        out, message = process.communicate(feed, PATIENCE)
        self.assertEqual(message, b"")
        self.assertIn(process.returncode, (0, 1))
        return process.returncode == 0, out.decode()

    def compare(self, a, b, options="", ways=("",), **process):
        """The JSON report, which must be the same every way."""
        reports = []
        for piped in ways:
            started = self.start_comparing(a, b, options + " --json", piped, **process)
            same, out = self.answer(started)
            reports.append(json.loads(out))
            self.assertEqual(reports[-1], reports[0], piped)
            self.assertEqual(reports[-1]["same"], same)
        self.assertEqual(reports[0]["device"], REPORTED)
        return reports[0]

    def pair(self, *args, **options):
        (pair,) = self.compare(*args, **options)["arrays"]
        return pair

    def statuses(self, *args, **options):
        return [(pair["name"], pair["status"]) for pair in self.compare(*args, **options)["arrays"]]

    def assert_figures(self, got, a, b, shape, atol=0):
        """For lists in C order of finite values that differ somewhere by more than `atol`."""
        errors = {i: abs(x - y) for i, (x, y) in enumerate(zip(a, b, strict=True)) if x != y}
        bad = [i for i, error in errors.items() if error > atol]
        worst = max(errors, key=errors.get)
        places = zip(*(coordinates(i, shape) for i in bad), strict=True)
        self.assert_holds(
            got,
            status="different",
            count=len(a),
            unequal=len(errors),
            mismatches=len(bad),
            first={"index": bad[0], "a": a[bad[0]], "b": b[bad[0]]},
            max_abs={"error": errors[worst], "index": worst, "a": a[worst], "b": b[worst]},
            region=[[min(axis), max(axis)] for axis in places],
        )
        rmse = math.sqrt(sum(Fraction(error) ** 2 for error in errors.values()) / len(a))
        self.assertAlmostEqual(got["rmse"], rmse, delta=2 * math.ulp(rmse))
        self.assertAlmostEqual(got["percent_matching"], 100 - 100 * len(bad) / len(a))


def coordinates(index, shape):
    return [index // math.prod(shape[axis + 1 :]) % extent for axis, extent in enumerate(shape)]


def spoiled(values, rng, count=20):
    """A copy with some off by 1, 2 or 3, so that the largest errors tie."""
    copy = list(values)
    for i in rng.sample(range(len(copy)), count):
        copy[i] += rng.randint(1, 3)
    return copy
