"""`anyn stats` gives the right figures for every way of storing an array."""

import math
import random
import statistics
import struct

from arrays import TYPES, figures, in_fortran_order, npy, npy_of_bytes, pack, with_header
from program import DEVICE, ProgramTest, main

# Eight-byte elements that fill a few chunks, and part of another.
LONG_SHAPE = [37, 1, 101, 31] if DEVICE == "cpu" else [37, 1, 101, 311]


def random_values(dtype, count):
    generator = random.Random(dtype)
    if dtype == "bool":
        return [generator.getrandbits(1) for _ in range(count)]
    layout = f"{count}{TYPES[dtype][1]}"
    if dtype.startswith("f"):
        data = pack([generator.gauss(0, 100) for _ in range(count)], dtype)
    else:
        data = generator.randbytes(struct.calcsize(layout))
    return list(struct.unpack(layout, data))


def values_with_ties(count, seed):
    """Each extreme, and NaN, occurs in a few places, so C and Fortran order meet different ones."""
    generator = random.Random(seed)
    values = [generator.random() for _ in range(count)]
    for special in [-1.0, 2.0, math.nan] * 40:
        values[generator.randrange(count)] = special
    return values


class Npy(ProgramTest):
    def test_every_type_in_both_byte_orders(self):
        cases = [(dtype, order) for dtype in TYPES for order in "<>"]
        names = [
            self.file(npy(random_values(dtype, 77), dtype, [7, 11], order), f"{i}.npy")
            for i, (dtype, order) in enumerate(cases)
        ]
        for (dtype, order), name, got in zip(cases, names, self.stats(*names), strict=True):
            with self.subTest(dtype=dtype, order=order):
                values = random_values(dtype, 77)
                self.assert_holds(got, file=name, name=None, dtype=dtype, shape=[7, 11])
                self.assert_holds(got, complex=False, **figures(values))
                self.assert_holds(got, std=statistics.pstdev(values))

    def test_every_way_of_writing_a_header(self):
        values = [3, 1, 4, 1, 5, 9]
        data = pack(values, "i16")
        contents = [npy(values, "i16", [2, 3], version=version) for version in (1, 2, 3)] + [
            with_header("{u'descr': u'<i2', u'fortran_order': False, u'shape': (2L, 3L), }", data),
            with_header('{"shape":(2,3,),"fortran_order":False,"descr":"=i2"}', data),
            with_header(
                "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3)}" + " " * 70000, data, 2
            ),
        ]
        names = [self.file(content, f"{i}.npy") for i, content in enumerate(contents)]
        for _, got in zip(names, self.stats(*names), strict=True):
            self.assert_holds(got, shape=[2, 3], **figures(values))

    def test_types_that_numpy_lacks(self):
        for descr, dtype, data, low, high in [
            ("<V2", "bf16", b"\x80\x3f\x20\xc0", -2.5, 1.0),
            ("|V1", "f8_e4m3", b"\x7e\xb8", -1.0, 448.0),
            ("<f1", "f8_e5m2", b"\x7b\xbc", -1.0, 57344.0),
        ]:
            (got,) = self.stats(self.file(npy_of_bytes(descr, [2], data)), "--dtype", dtype)
            self.assert_holds(got, dtype=dtype, min=low, max=high, sum=low + high)

    def test_options_that_agree_with_the_header(self):
        content = npy([1, 2, 3, 4], "u16", [2, 2], ">")
        options = f"--dtype u16 --shape 2x2 --endian big --offset {len(content) - 8}".split()
        self.assert_holds(self.stats(self.file(content), *options)[0], sum=10)

    def test_the_format_comes_from_the_content(self):
        for name, dtype, content in [
            ("a.bin", "f32", npy([1, 2])),
            ("b.npy", "f32", pack([1, 2], "f32")),
        ]:
            (got,) = self.stats(self.file(content, name), "--dtype", dtype)
            self.assert_holds(got, shape=[2], sum=3.0)

    def test_edges(self):
        scalar, most_axes, empty, nans, infinite, zeros, wide = self.stats(
            self.file(npy([2.5], shape=[]), "scalar"),
            self.file(npy([2.5], shape=[1] * 64, fortran=True), "most_axes"),
            self.file(npy([], "i8", [3, 0, 2]), "empty"),
            self.file(npy([math.nan] * 2), "nans"),
            self.file(npy([math.inf, math.nan, -math.inf]), "infinite"),
            self.file(npy([0.0, -0.0]), "zeros"),
            self.file(npy([-(2**63)] * 3, "i64"), "wide"),
        )
        nothing = dict.fromkeys(["min", "argmin", "max", "argmax", "mean", "std"])
        self.assert_holds(scalar, shape=[], **figures([2.5]))
        self.assert_holds(most_axes, shape=[1] * 64, **figures([2.5]))
        self.assert_holds(empty, shape=[3, 0, 2], count=0, sum=0, first_nan=None, **nothing)
        self.assert_holds(nans, count=2, nan_count=2, first_nan=0, sum=0.0, **nothing)
        self.assert_holds(infinite, inf_count=2, min="-inf", max="inf", sum="nan", std="nan")
        self.assert_holds(zeros, min=-0.0, max=0.0, argmin=0, argmax=0)
        self.assert_holds(wide, sum=-3 * 2**63)


class ManyChunks(ProgramTest):
    def assert_file_and_pipe(self, content, *options, **want):
        for got in self.stats(self.file(content), "-", *options, feed=content):
            self.assert_holds(got, **want)

    def test_c_and_fortran_order(self):
        values = values_with_ties(math.prod(LONG_SHAPE), seed=1)
        want = figures(values)
        self.assert_file_and_pipe(npy(values, "f64", LONG_SHAPE), **want)
        stored = in_fortran_order(values, LONG_SHAPE)
        self.assert_file_and_pipe(npy(stored, "f64", LONG_SHAPE, ">", fortran=True), **want)

    def test_complex_numbers(self):
        values = values_with_ties(2 * math.prod(LONG_SHAPE), seed=2)
        values = list(struct.unpack(f"{len(values)}f", pack(values, "f32")))
        pairs = in_fortran_order(list(zip(values[::2], values[1::2], strict=True)), LONG_SHAPE)
        stored = {False: values, True: [part for pair in pairs for part in pair]}
        want = {"shape": [*LONG_SHAPE, 2], "complex": True, **figures(values)}
        for descr, dtype, fortran in [
            ("<c8", "f32", False),
            ("<c8", "f32", True),
            (">c16", "f64", True),
        ]:
            with self.subTest(descr=descr, fortran=fortran):
                data = pack(stored[fortran], dtype, descr[0])
                content = npy_of_bytes(descr, LONG_SHAPE, data, fortran)
                self.assert_file_and_pipe(content, dtype=dtype, **want)

    def test_raw_at_any_offset(self):
        values = random_values("i64", math.prod(LONG_SHAPE))
        want = {"shape": [len(values)], **figures(values)}
        for offset in 0, 5, 100_001:
            content = b"\xff" * offset + pack(values, "i64", ">")
            options = f"--dtype i64 --endian big --offset {offset:,}".split()
            self.assert_file_and_pipe(content, *options, **want)

    def test_raw_with_a_shape(self):
        options = ["--dtype", "u8", "--shape", "3!x2^18x1"]
        want = {"shape": [6, 2**18, 1], "argmax": 6 * 2**18 - 1}
        self.assert_file_and_pipe(bytes(6 * 2**18 - 1) + b"\1", *options, **want)

    def test_raw_that_ends_at_the_end_of_a_chunk(self):
        for size in 0, 64, 2**22:
            self.assert_file_and_pipe(b"\1" * size, "--dtype", "u8", shape=[size], sum=size)


class StandardInput(ProgramTest):
    def test_a_redirected_file_is_read_from_where_it_stands(self):
        with (self.folder / self.file(b"title\n" + npy([1, 2, 3]))).open("rb", 0) as file:
            file.seek(6)
            self.assert_holds(self.stats("-", stdin=file)[0], file="-", sum=6.0)

    def test_a_pipe_with_a_name(self):
        self.assert_holds(self.stats("/dev/stdin", feed=npy([1, 2, 3]))[0], sum=6.0)


if __name__ == "__main__":
    main()
