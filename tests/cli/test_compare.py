"""The figures of `anyn compare`, whatever the rule, the type and the order of storage."""

import math
import os
import random
import zipfile

from arrays import TYPES, in_fortran_order, npy, npy_of_bytes, pack
from comparing import EVERY_WAY, CompareTest, spoiled
from containers import npz, safetensors
from images import png
from program import main

NAN, INF = math.nan, math.inf


class Rules(CompareTest):
    def test_every_type(self):
        rng = random.Random(1)
        for dtype in TYPES.keys() - {"bool"}:
            kind = float if dtype[0] == "f" else int
            b = [kind(rng.randrange(100)) for _ in range(7 * 11 * 13)]
            a = spoiled(b, rng)
            with self.subTest(dtype):
                got = self.pair(npy(a, dtype, [7, 11, 13], ">"), npy(b, dtype, [7, 11, 13]))
                self.assert_figures(got, a, b, [7, 11, 13])

    def test_integer_errors_are_exact(self):
        for a, a_type, b, b_type in [
            (3, "u8", 5, "u8"),
            (127, "i8", -128, "i8"),
            (2**53, "i64", 2**53 + 1, "i64"),
            (2**64 - 1, "u64", -(2**63), "i64"),
        ]:
            got = self.pair(npy([a], a_type), npy([b], b_type))
            self.assert_holds(got["max_abs"], error=abs(a - b), a=a, b=b)

    def test_each_option_sets_its_rule(self):
        a, b = npy([1 + 2**-22, 100.5, -0.0, NAN]), npy([1, 100, 0.0, NAN])
        for options, status, mismatches in [
            ("", "different", 2),
            ("--atol 0.25", "different", 1),
            ("--atol 2^1", "close", 0),
            ("--rtol 5e-3", "close", 0),
            ("--rtol 1e-3 --atol 0.45", "close", 0),
            ("--ulps 1", "different", 2),
            ("--ulps 2", "different", 1),
            ("--tol auto", "different", 1),
            ("--tol auto --ulps 2^16", "close", 0),
            ("--bitwise", "different", 3),
            ("--nan-differs --atol 1", "different", 1),
        ]:
            with self.subTest(options):
                self.assert_holds(self.pair(a, b, options), status=status, mismatches=mismatches)

    def test_the_auto_tolerance_is_the_coarser_types(self):
        got = self.pair(npy([0.1], "f16"), npy([0.1], "f64"), "--tol auto")
        self.assert_holds(got, status="close", rtol=1e-3, atol=1e-5)
        self.assertEqual((got["a"]["dtype"], got["b"]["dtype"]), ("f16", "f64"))

    def test_a_nan_hides_nothing(self):
        got = self.pair(npy([NAN, NAN, 2, INF, INF]), npy([NAN, 0, 1, INF, -INF]))
        self.assert_holds(got, mismatches=3, nonfinite_mismatches=2, matched_nans=1)
        self.assert_holds(got, first={"index": 1, "a": "nan", "b": 0.0}, first_nonfinite=1)
        self.assert_holds(got, region=[[2, 2]], rmse=1.0)

    def test_what_does_not_exist_is_null(self):
        nothing = dict.fromkeys(["first", "max_abs", "max_rel", "max_ulps", "rmse", "region"])
        self.assert_holds(self.pair(npy([NAN]), npy([NAN])), status="equal", **nothing)
        empty = npy([], shape=[3, 0, 2], fortran=True)
        self.assert_holds(self.pair(empty, empty), status="equal", percent_matching=None, **nothing)
        got = self.pair(npy([1, 2]), npy([1, 2], shape=[2, 1]))
        self.assert_holds(got, status="shape", count=None, pixel_mismatches=None, **nothing)

    def test_a_scalar(self):
        self.assert_holds(self.pair(npy([1], shape=[]), npy([2], shape=[])), count=1, region=[])

    def test_pixels_are_counted_once_across_chunks(self):
        rng = random.Random(2)
        b = list(rng.randbytes(300 * 400 * 3))
        a = [sample ^ (rng.random() < 0.3) for sample in b]
        want = sum(a[i : i + 3] != b[i : i + 3] for i in range(0, len(b), 3))
        image = b"P6 400 300 255\n" + bytes(b)
        self.assert_holds(self.pair(b"P6 400 300 255\n" + bytes(a), image), pixel_mismatches=want)
        array = npy(in_fortran_order(a, [300, 400, 3]), "f64", [300, 400, 3], fortran=True)
        self.assert_holds(self.pair(array, image), pixel_mismatches=want)

    def test_pixels_follow_the_tolerance(self):
        a, b = png(2, [[0, 0, 1, 9, 9, 9]], colour=2), png(2, [[0] * 6], colour=2)
        self.assert_holds(self.pair(a, b, "--atol 1"), mismatches=3, pixel_mismatches=1)


class Orders(CompareTest):
    """The large arrays are of several tiles."""

    def arrays(self, shape):
        rng = random.Random(math.prod(shape))
        b = [float(byte) for byte in rng.randbytes(math.prod(shape))]
        return spoiled(b, rng), b

    def test_fortran_against_either_order(self):
        for shape in [5, 7], [3, 1, 4, 5], [70, 90, 101]:
            a, b = self.arrays(shape)
            a_file = npy(in_fortran_order(a, shape), "f64", shape, ">", fortran=True)
            b_file = npy(in_fortran_order(b, shape), "f32", shape, fortran=True)
            with self.subTest(shape):
                got = self.pair(a_file, npy(b, "f32", shape), "--atol 1", EVERY_WAY)
                self.assert_figures(got, a, b, shape, atol=1)
                self.assertEqual(self.pair(a_file, b_file, "--atol 1", ["", "ab"]), got)

    def test_ties_go_to_the_first_in_c_order_whatever_the_tiles(self):
        rng = random.Random(8)
        for shape in [700, 500], [70_001, 5], [3, 100_003], [41, 50, 3, 57]:
            count = math.prod(shape)
            b = [0] * (count // 3) + [4] * (count - count // 3)
            a = spoiled(b, rng, 200)
            for i in rng.sample(range(count), 30):
                a[i] = math.nan
            order = in_fortran_order(range(count), shape)
            c_files = [npy(x, "f64", shape) for x in (a, b)]
            f_files = [npy([x[i] for i in order], "f64", shape, fortran=True) for x in (a, b)]
            for side, options in (0, "--atol 1"), (1, ""):
                with self.subTest(shape=shape, side=side):
                    want = self.pair(c_files[side], c_files[1], options)
                    for reference in f_files[1], c_files[1]:
                        self.assertEqual(self.pair(f_files[side], reference, options), want)

    def test_complex_numbers_in_fortran_order(self):
        shape = [400, 401, 2]
        a, b = self.arrays(shape)
        pairs = in_fortran_order(list(zip(a[::2], a[1::2], strict=True)), shape[:2])
        stored = pack([part for pair in pairs for part in pair], "f64")
        a_file = npy_of_bytes("<c16", shape[:2], stored, fortran=True)
        got = self.pair(a_file, npy_of_bytes("<c8", shape[:2], pack(b, "f32")))
        self.assert_figures(got, a, b, shape)
        self.assertTrue(got["a"]["complex"])
        pairs = in_fortran_order(list(zip(b[::2], b[1::2], strict=True)), shape[:2])
        stored = pack([part for pair in pairs for part in pair], "f32")
        b_file = npy_of_bytes("<c8", shape[:2], stored, fortran=True)
        self.assertEqual(self.pair(a_file, b_file), got)
        got = self.pair(a_file, npy(in_fortran_order(b, shape), "f32", shape, fortran=True))
        self.assert_figures(got, a, b, shape)

    def test_fortran_members_among_others(self):
        shape = [500, 600]
        a, b = self.arrays(shape)
        large = npy(in_fortran_order(a, shape), "f64", shape, fortran=True)
        members = {"s.npy": npy([1]), "x.npy": large, "y.npy": large, "t.npy": npy([2])}
        reference = dict.fromkeys(["y.npy", "x.npy"], npy(b, "f16", shape))
        reference |= {"t.npy": npy([2]), "s.npy": npy([1])}
        x, y, s, t = self.compare(npz(members), npz(reference))["arrays"]
        self.assert_figures(x, a, b, shape)
        self.assert_figures(y, a, b, shape)
        self.assertEqual((s["status"], t["status"]), ("equal", "equal"))

    def test_members_in_different_orders(self):
        a, b = self.arrays([100_000])
        ours = {"x": ("f32", a), "lone": ("u8", [1]), "y": ("f32", b), "z": ("i8", [])}
        theirs = {"z": ("i8", []), "y": ("f32", b), "x": ("f64", b)}
        members = {f"{name}.npy": npy(values, dtype) for name, (dtype, values) in theirs.items()}
        for reference in safetensors(theirs), npz(members, zipfile.ZIP_DEFLATED):
            x, lone, y, z = self.compare(safetensors(ours), reference, ways=EVERY_WAY)["arrays"]
            self.assert_figures(x, a, b, [100_000])
            self.assertEqual([p["status"] for p in (lone, y, z)], ["only_in_a", "equal", "equal"])

    def test_a_temporary_file_is_used_only_where_it_must_be(self):
        nowhere = {"env": os.environ | {"TMPDIR": "absent"}}
        small = npy([0] * 1000, "f64", [10, 100], fortran=True)
        large = npy_of_bytes("<f8", [600, 600], bytes(8 * 600 * 600), fortran=True)
        tensors = {"x": ("u8", [1] * 999), "y": ("u8", [2] * 999)}
        forwards, backwards = safetensors(tensors), safetensors(dict(reversed(tensors.items())))
        for a, b, ways in [
            (small, small, ["ab"]),
            (large, large, [""]),
            (forwards, forwards, ["ab"]),
            (forwards, backwards, ["a", "b"]),
            (b"x,y\n" + b"1,2\n" * 999, b"y,x\n" + b"2,1\n" * 999, ["ab"]),
        ]:
            self.assertTrue(self.compare(a, b, ways=ways, **nowhere)["same"])
        for a, b in (large, large), (forwards, backwards):
            self.assert_fails(self.start_comparing(a, b, piped="ab", **nowhere), "TMPDIR")

    def test_temporary_files_are_gone_afterwards(self):
        large = npy_of_bytes("<f8", [600, 600], bytes(8 * 600 * 600), fortran=True)
        self.compare(large, large, ways=["ab"], env=os.environ | {"TMPDIR": "."})
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["a", "b"])


if __name__ == "__main__":
    main()
