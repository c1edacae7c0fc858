"""anyn stats --axis: each line has the figures that it would have as an array of its own."""

import itertools
import math
import os
import random
import statistics
from unittest import mock

import program
from arrays import figures, in_fortran_order, npy, npy_of_bytes, pack

KEYS = ["min", "argmin", "max", "argmax", "sum", "mean", "std"]


def lines_of(values, shape, axes):
    lines = {}
    for place, value in zip(itertools.product(*map(range, shape)), values, strict=True):
        kept = tuple(at for axis, at in enumerate(place) if axis not in axes)
        lines.setdefault(kept, []).append(value)
    return list(lines.values())


class AlongAxes(program.ProgramTest):
    def along(self, content, options):
        [array] = self.read(content, options)["arrays"]
        return array

    def assert_lines(self, array, values, shape, axes):
        lines = lines_of(values, shape, axes)
        wanted = [figures(line) for line in lines]
        self.assert_holds(array, **{key: [line[key] for line in wanted] for key in KEYS[:-1]})
        self.assert_holds(array, std=list(map(statistics.pstdev, lines)))
        kept = [extent for axis, extent in enumerate(shape) if axis not in axes]
        self.assert_holds(array, shape=list(shape), axes=axes, lines_shape=kept)

    def test_any_axes_in_any_layout(self):
        shape = (3, 4, 5)
        whole = random.Random(1).choices(range(-99, 99), k=60)
        real = [value / 8 for value in whole]
        files = [
            (whole, npy(whole, "i16", shape)),
            (real, npy(real, "f64", shape, ">")),
            (real, npy(in_fortran_order(real, shape), "f32", shape, fortran=True)),
        ]
        for values, content in files:
            for typed, axes in [("0", [0]), ("-1", [2]), ("2,0", [0, 2]), ("0,1,2", [0, 1, 2])]:
                self.assert_lines(self.along(content, f"--axis {typed}"), values, shape, axes)

    def test_complex_numbers_in_fortran_order(self):
        stored = pack([1, 2, 5, 6, 3, 4, 7, 8], "f32")
        array = self.along(npy_of_bytes("<c8", (2, 2), stored, fortran=True), "--axis 1")
        self.assert_lines(array, [float(value) for value in range(1, 9)], (2, 2, 2), [1])

    def test_a_stream_of_unknown_length(self):
        self.assert_holds(self.along(bytes([3, 9, 4]), "--dtype u8 --axis 0"), argmax=[1], sum=[16])

    def test_a_file_is_read_where_it_is(self):
        name = self.file(b"abc" + pack([1, 2, 3, 4, 5, 6], "i32"))
        options = "--dtype", "i32", "--offset", "3", "--shape", "2x3", "--axis", "1"
        with mock.patch.dict(os.environ, TMPDIR=str(self.folder / "missing")):
            self.assertRegex(self.output("stats", name, *options), r"\[1\] +4 +0 +6 +2 +15 +5 ")
            self.assert_fails(self.start("stats", name, *options, "--endian", "big"), "TMPDIR")

    def test_a_file_that_shrinks_while_it_is_read(self):
        self.assert_notices_shrinking("--axis", "0")

    def test_lines_without_values(self):
        array = self.along(npy([math.nan, math.nan, math.nan, 2], "f32", (2, 2)), "--axis 1")
        self.assert_holds(array, max=[None, 2.0], argmax=[None, 1], sum=[0.0, 2.0], std=[None, 0.0])
        empty = npy([], "i32", (2, 0))
        self.assert_holds(self.along(empty, "--axis 1"), min=[None, None], sum=[0, 0])
        self.assert_holds(self.along(empty, "--axis 0"), min=[], sum=[])

    def test_text(self):
        name = self.file(npy([1, -2, math.nan, 3000, 4, math.nan], "f32", (2, 3)))
        self.assertEqual(
            self.output("stats", name, "--axis", "0"),
            "data.npy   f32 [2, 3]   6 elements   on cpu\n"
            "  3 lines of 2 along axis 0, with any NaNs skipped\n"
            "  line   min    argmin   max     argmax   sum     mean      std\n"
            "  [0]    1      0        3,000   1        3,001   1,500.5   1,499.5\n"
            "  [1]   -2      0        4       1        2       1         3\n"
            "  [2]    none   none     none    none     0       none      none\n",
        )

    def test_a_table_too_long_to_hold_has_every_line(self):
        values = [i % 251 for i in range(200000)]
        name = self.file(npy(values, "u8", (len(values), 1)))
        rows = [row.split() for row in self.output("stats", name, "--axis", "1").splitlines()[3:]]
        want = [f"[{i}] {v} 0 {v} 0 {v} {v} 0".split() for i, v in enumerate(values)]
        self.assertTrue(rows == want)

    def test_refusals(self):
        content = npy([2**63 - 1, 1, 0, 0], "i64", (2, 2))
        self.assert_refused(content, "[2, 2] has no axis -3", options="--axis -3")
        self.assert_refused(content, "axis 1 is named twice", options="--axis 1,-1")
        self.assert_refused(content, "does not fit i64", options="--axis 1")
        self.assert_refused(content[:-1], options="--axis 0")
        process = self.start("stats", self.file(content), "--axis", "0,")
        self.assert_fails(process, "--axis", "not a list of axes")
        process = self.start("stats", self.file(content), "--axis", "0", "--histogram")
        self.assert_fails(process, "cannot go with --axis")

    def test_several_arrays(self):
        table = b"name,a,b\nx,1,2.5\ny,3,4\n"
        report = self.read(table, "--axis 0")
        self.assertEqual([array["sum"] for array in report["arrays"]], [[4], [6.5]])
        self.assertIn("name   skipped: text", self.output("stats", self.file(table), "--axis", "0"))
        self.assert_refused(table, "a: --axis", options="--axis 1")


if __name__ == "__main__":
    program.main()
