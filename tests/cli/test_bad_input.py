"""A bad file is an error that names it and the cause: never a crash, and never an answer."""

import pickle

from arrays import npy, npy_of_bytes, with_header
from containers import entry, with_json_header
from program import ProgramTest, main

GOOD = npy([1, 2, 3, 4, 5, 6], "f32", [2, 3])
LONG = npy_of_bytes("|u1", [2**21], bytes(2**21))


class BadInput(ProgramTest):
    def test_what_cannot_be_read(self):
        self.assert_fails(self.start("stats", "absent.npy"), "absent.npy: No such file")
        self.assert_fails(self.start("stats", ".", "--dtype", "u8"), ".: is a folder")

    def test_a_long_path_leaves_room_for_the_cause(self):
        self.assert_fails(self.start("stats", "folder/" * 500 + "a.npy"), "a.npy: No such file")

    def test_one_bad_file_among_good_ones(self):
        names = self.file(GOOD, "good.npy"), self.file(GOOD[:-1], "bad.npy"), "good.npy"
        self.assert_fails(self.start("stats", *names), "bad.npy: cut short")

    def test_no_known_format(self):
        self.assert_refused(b"", "is empty")
        self.assert_refused(b"\x93NUM", "--dtype")
        for start in b"BM:\0\0\0", b"GIF89a\1\0\1\0", b"RIFF\x1a\0\0\0WEBPVP8L":
            self.assert_refused(start + bytes(50), "anyn reads: npy, npz, safetensors, PNG, JPEG")
        self.assert_refused(bytes(1000), "--dtype", options="--shape 250")

    def test_cut_short_at_every_length(self):
        self.assert_refused_when_cut(GOOD, len(b"\x93NUMPY"), "cut short")
        self.assert_refused(LONG[:-1], "2097151 of the 2097152 bytes")

    def test_data_after_the_array(self):
        for content in GOOD + b"\0", GOOD + GOOD, LONG + b"\0", npy([]) + bytes(99):
            self.assert_refused(content, "more data after")

    def test_a_stream_that_never_ends(self):
        process = self.start("stats", "/dev/zero", "--dtype", "u8", "--shape", "1e6")
        self.assert_fails(process, "more data after")

    def test_sizes_that_lie(self):
        self.assert_refused(npy_of_bytes("<f4", [2**60], bytes(100)), "cut short")
        for shape in [2**61], [2**32, 2**32], [10**30], [0, 10**30]:
            self.assert_refused(npy_of_bytes("<f4", shape, b""), "too large")

    def test_limits(self):
        self.assert_refused(npy([1], shape=[1] * 65), "64 axes")
        self.assert_refused(npy_of_bytes("<c8", [1] * 64, bytes(8)), "64 axes")
        self.assert_refused(b"\x93NUMPY\2\0\xff\xff\xff\xff{", "4294967295", "limit of 1048576")
        self.assert_refused(npy([1], version=4), "version 4.0")

    def test_malformed_headers(self):
        good = "{'descr': '<f4', 'fortran_order': False, 'shape': (1,)}"
        for old, new, phrase in [
            (good, "", "expected {"),
            ("}", "", "expected }"),
            ("}", "} x", "only spaces"),
            ("}", "}\0", "only spaces"),
            ("(1,)", "(-1,)", "an extent"),
            ("(1,)", "(1.0,)", "expected )"),
            ("(1,)", "[1]", "expected ("),
            ("False", "0", "True or False"),
            ("'<f4'", "print(1)", "a string"),
            ("'<f4'", repr("f" * 100), "a shorter string"),
            ("'<f4'", "[('', " * 5000, "nested past the limit"),
            ("'shape'", "'shape", "a string that ends"),
            ("'shape'", "'size'", "key 'size'"),
            ("}", ", 'shape': (1,)}", "key 'shape'"),
            (", 'shape': (1,)", "", "no 'shape'"),
            ("<f4", "<f16", "the type '<f16'"),
            ("<f4", "", "the type ''"),
            ("<f4", "\x1b[2J", r"the type '\x1b[2J'"),
        ]:
            self.assert_refused(with_header(good.replace(old, new), bytes(4)), phrase)

    def test_arrays_that_are_not_numbers(self):
        for descr, content in [
            ("<U3", "strings"),
            ("|S12", "strings"),
            ("<M8[ns]", "dates"),
            ("<m8[s]", "time spans"),
            ("|V12", "opaque bytes"),
            ([("a]'\"", "<f4"), ("b", [("c", "<i4", (2,))])], "records"),
        ]:
            self.assert_refused(
                npy_of_bytes(descr, [1], bytes(8 if "8[" in descr else 12)), "no numbers", content
            )
        self.assert_refused(npy_of_bytes("|O", [1], pickle.dumps([1])), "no numbers", "pickled")

    def test_types_that_need_naming(self):
        for descr, options, advice in [
            ("<V2", "", "--dtype bf16"),
            ("<V2", "--dtype f32", "--dtype bf16"),
            ("|V1", "", "--dtype f8_e4m3"),
            ("<f1", "--dtype u8", "--dtype f8_e5m2"),
        ]:
            content = npy_of_bytes(descr, [1], bytes(int(descr[-1])))
            self.assert_refused(content, advice, options=options)

    def test_options_that_contradict_the_header(self):
        self.assert_refused(GOOD, "says f32", "--dtype says i32", options="--dtype i32")
        self.assert_refused(GOOD, "says [2, 3]", "--shape says [3, 2]", options="--shape 3x2")
        self.assert_refused(GOOD, "little-endian", "--endian", options="--endian big")
        self.assert_refused(GOOD, "--offset says 4", options="--dtype f32 --offset 4")

    def test_arrays_that_are_not_numbers_have_sizes_too(self):
        nested = [(("title", "a"), "<i4", (2, 3)), ("b", [("c", "<U2"), ("", "|V3")], (2,))]
        for descr, size in ("<U5", 20), ("|S3", 3), ("<M8[ns]", 8), ("|V7", 7), (nested, 46):
            whole = npy_of_bytes(descr, [10], bytes(10 * size))
            self.output("compare", self.file(whole), "data.npy")
            for content, phrase in (whole[:-1], "cut short"), (whole + b"x", "more data"):
                self.assert_fails(self.start("compare", self.file(content), "data.npy"), phrase)

    def test_a_name_with_a_nul(self):
        tensors = {"x\0y": entry("U8", [1], 0, 1)}
        self.assert_refused(with_json_header(tensors, b"1"), "NUL")

    def test_raw_sizes_that_do_not_fit(self):
        for options, phrase in [
            ("", "1001 bytes of data are not a multiple"),
            ("--offset 2", "999 bytes of data are not a multiple"),
            ("--offset 1002", "before its data at byte 1002"),
            ("--offset 2^63-1 --shape 2^60", "before its data"),
            ("--shape 251", "1001 of the 1004 bytes"),
            ("--shape 25x10", "after the 1000 bytes"),
            ("--shape 2^31x2^31", "too large"),
        ]:
            self.assert_refused(bytes(1001), phrase, options="--dtype f32 " + options)

    def test_a_file_that_shrinks_while_it_is_read(self):
        self.assert_notices_shrinking()


if __name__ == "__main__":
    main()
