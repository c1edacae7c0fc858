"""`anyn stats --histogram`: exact counts from files and pipes, and the drawing."""

import bisect
import itertools
import math
import os
import random
import sys
import zipfile

from arrays import npy, pack
from containers import index, npz, safetensors
from program import ProgramTest, main

DRAWING = """
  [-1, -0.5)      1  .
   [-0.5, 0)      0
    [0, 0.5)  2,000  ########################################
    [0.5, 1]    500  ##########
  1 outside these bins
"""


def counts_of(values, edges):
    counts = [0] * (len(edges) - 1)
    for value in values:
        if edges[0] <= value <= edges[-1]:
            counts[min(bisect.bisect_right(edges, value), len(counts)) - 1] += 1
    return counts


class Histogram(ProgramTest):
    def histograms(self, content, options="--histogram"):
        return [array["histogram"] for array in self.read(content, options)["arrays"]]

    def edges_for(self, values, dtype, options="--histogram"):
        """Also checks the counts."""
        [got] = self.histograms(npy(values, dtype), options)
        counts = counts_of(values, got["edges"])
        self.assertEqual(got["counts"], counts)
        self.assertEqual(got["outside"], sum(value == value for value in values) - sum(counts))
        if "--range" not in options:
            self.assertEqual(sum(counts), sum(map(math.isfinite, values)))
        return got["edges"]

    def test_a_range_takes_in_the_values_that_were_stored_for_its_ends(self):
        for dtype in "f32", "f16":
            content = npy([-0.1, 0.05, 0.1, 0.2], dtype)
            [got] = self.histograms(content, "--range -0.1:0.1 --bins 2")
            self.assertEqual((got["counts"], got["outside"]), ([1, 2], 1))
        for dtype, low, high in ("i64", -(2**60) - 1, 2**60 + 1), ("u64", 2**60 - 1, 2**63 + 1):
            [got] = self.histograms(npy([low, high], dtype), f"--range {low}:{high} --bins 2")
            self.assertEqual(got["counts"], [1, 1])

    def test_round_edges(self):
        seeded = random.Random(1)
        values = [seeded.uniform(-0.95, 1.13) for _ in range(200_000)]
        self.assertEqual(self.edges_for(values, "f64"), [i / 10 for i in range(-10, 13)])
        self.assertEqual(self.edges_for([3, 5, 5], "u8"), [3, 4, 5, 6])
        self.assertEqual(self.edges_for([0, 255], "u8"), list(range(0, 261, 20)))
        self.assertEqual(self.edges_for([False, True], "bool"), [0, 1, 2])

    def test_equal_bins_and_a_range(self):
        values = [0.25, 1.0, 2.0, 2.25, math.nan]
        self.assertEqual(self.edges_for(values, "f32", "--bins 4"), [0.25, 0.75, 1.25, 1.75, 2.25])
        self.assertEqual(self.edges_for(values, "f16", "--range -2:2 --bins 2"), [-2, 0, 2])
        self.assertEqual(self.edges_for([5, 99], "i32", "--range 0:20"), list(range(21)))

    def test_the_range_is_that_of_the_finite_values(self):
        for dtype in "f16", "f32", "f64":
            values = [-math.inf, 3.0, math.nan, -1.0, math.inf]
            self.assertEqual(self.edges_for(values, dtype, "--bins 2"), [-1, 1, 3])
        for values in [], [math.nan], [math.inf, math.nan]:
            self.assertEqual(self.histograms(npy(values)), [None])

    def test_hard_ranges_lose_no_value(self):
        most = sys.float_info.max
        cases = [([-most, 0.0, most], "f64"), ([0.0, 5e-324], "f64"), ([0.1, 0.1], "f64")]
        cases += [([1.0, 1 + 2**-52], "f64"), ([2**60 - 1, 2**60 + 1], "i64")]
        cases += [([0, 2**64 - 1], "u64"), ([-(2**63), 2**63 - 1], "i64"), ([7], "i8")]
        for (values, dtype), options in itertools.product(cases, ["--histogram", "--bins 3"]):
            with self.subTest(values=values, options=options):
                edges = self.edges_for(values, dtype, options)
                self.assertTrue(all(map(math.isfinite, edges)))
                self.assertTrue(len(edges) == 2 or edges == sorted(set(edges)))

    def test_large_integers_get_exact_edges(self):
        for start, dtype in (2**60, "i64"), (-(2**63), "i64"), (2**64 - 10, "u64"):
            values = [start, start + 3, start + 3, start + 9]
            ranged = f"--bins 2 --range {start + 1}:{start + 5}"
            cases = ("--histogram", range(11)), ("--bins 2", [0, 5, 9]), (ranged, [1, 3, 5])
            for options, steps in *cases, ("--bins 50", range(10)):
                self.assertEqual(self.edges_for(values, dtype, options), [start + i for i in steps])
        times = [1_700_000_000 * 10**9 + i for i in (5, 1999)]
        self.assertEqual(self.edges_for(times, "i64"), list(range(times[0] - 5, times[1] + 2, 100)))
        drawing = self.output("stats", self.file(npy([2**60, 2**60 + 1], "u64")), "--histogram")
        self.assertTrue(drawing.endswith(f"  {2**60 + 1:,}  1  {'#' * 40}\n"))

    def test_every_kind_of_file_is_read_twice(self):
        a, b = [1.0, 3.0, 3.0, -math.inf], [10, 30]
        want = [
            {"edges": [1, 2, 3], "counts": [1, 2], "outside": 1},
            {"edges": [10, 20, 30], "counts": [1, 1], "outside": 0},
        ]
        members = {"a.npy": npy(a, order=">", shape=[2, 2], fortran=True), "b.npy": npy(b, "u8")}
        tensors = {"a": ("f32", a), "b": ("u8", b)}
        for content in npz(members), npz(members, zipfile.ZIP_DEFLATED), safetensors(tensors):
            self.assertEqual(self.histograms(content, "--bins 2"), want)
        self.assertEqual(self.histograms(pack(a, "f32"), "--bins 2 --dtype f32"), want[:1])
        self.assertEqual(self.histograms(b"run,b\nx,10\ny,30\n", "--bins 2"), want[1:])
        for name, tensor in tensors.items():
            self.file(safetensors({name: tensor}), name)
        name = self.file(index({"a": "a", "b": "b"}), "model.safetensors.index.json")
        self.assertEqual([array["histogram"] for array in self.stats(name, "--bins", "2")], want)

    def test_a_pipe_with_a_range_needs_no_temporary_file(self):
        options = {"feed": npy([1.0, 2.0]), "env": os.environ | {"TMPDIR": "missing"}}
        [array] = self.stats("-", "--range", "0:4", "--bins", "2", **options)
        self.assertEqual(array["histogram"]["counts"], [1, 1])
        process = self.start("stats", "-", "--histogram", env=options["env"])
        self.assert_fails(process, "standard input", "temporary", feed=options["feed"])

    def test_the_drawing(self):
        name = self.file(npy([-1.0, math.inf] + [0.25] * 2000 + [1.0] * 500))
        self.assertTrue(self.output("stats", name, "--bins", "4").endswith(DRAWING))
        table = self.output("stats", self.file(b"a,b\n1,0\n2,1.0\n2,1\n"), "--bins", "3")
        self.assertIn("\n  b:\n       [0, 0.3333)  1  " + "#" * 20 + "\n", table)
        whole = self.output("stats", self.file(npy([1, 2, 2], "i16")), "--histogram")
        self.assertTrue(whole.endswith(f"\n  1  1  {'#' * 20}\n  2  2  {'#' * 40}\n"))

    def test_bad_options(self):
        name = self.file(npy([1.0]))
        for option, *values in ["--bins", "0", "1e6", "x"], ["--range", "1", "2:1", "0:inf", ":1"]:
            for value in values:
                self.assert_fails(self.start("stats", name, option, value), option)


if __name__ == "__main__":
    main()
