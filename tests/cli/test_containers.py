"""Files of several arrays: npz, safetensors and checkpoints, and choosing with --array."""

import json
import math
import os
import pickle
import random
import struct
import zipfile
from unittest import mock

from arrays import figures, in_fortran_order, npy, npy_of_bytes, pack
from containers import entry, index, npz, safetensors, with_json_header
from program import ProgramTest, main

TENSORS = {"a": ("u8", [1, 2, 3]), "b": ("f64", [0.5, -2.0]), "c": ("i16", [-7, 9])}
PAIR = {"x.npy": npy([1, 2, 3], "i32"), "y.npy": npy([0.5])}


class ContainerTest(ProgramTest):
    def assert_tensors(self, arrays, tensors):
        self.assertEqual([array["name"] for array in arrays], list(tensors))
        for array, (dtype, values) in zip(arrays, tensors.values(), strict=True):
            self.assert_holds(array, dtype=dtype, shape=[len(values)], **figures(values))


def of_many_sizes():
    """Some that one worker reads alone, between some that several share."""
    choose = random.Random(1)
    sizes = [choose.randint(1, 50) if i % 100 else 150_001 for i in range(301)]
    return {f"t{i}": ("i32", choose.choices(range(-999, 999), k=n)) for i, n in enumerate(sizes)}


class Npz(ContainerTest):
    def test_stored_and_deflated(self):
        tensors = of_many_sizes()
        members = {f"{name}.npy": npy(values, dtype) for name, (dtype, values) in tensors.items()}
        for compression in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
            self.assert_tensors(self.read(npz(members, compression))["arrays"], tensors)

    def test_zip64(self):
        with mock.patch("zipfile.ZIP64_LIMIT", 10):  # so that small sizes are written as large ones
            content = npz(PAIR, zip64=True)
        self.assertIn(b"PK\6\6", content)
        self.assertEqual([a["sum"] for a in self.read(content)["arrays"]], [6, 0.5])

    def test_members_keep_their_own_orders(self):
        values = [4, 9, 2, 1, 7, 3]
        stored = in_fortran_order(values, [2, 3])
        members = {
            "folder/": b"",
            "folder/f.npy": npy(stored, "i16", [2, 3], ">", fortran=True),
            "none.npy": npy([]),
        }
        fortran, empty = self.read(npz(members))["arrays"]
        self.assert_holds(fortran, name="folder/f", **figures(values))
        self.assert_holds(empty, name="none", count=0, min=None, first_nan=None, sum=0.0)

    def test_what_is_not_numbers_is_skipped(self):
        members = {
            "words.npy": npy_of_bytes("<U1", [1], b"a\0\0\0"),
            "objects.npy": npy_of_bytes("|O", [1], pickle.dumps([1])),
            "notes.txt": b"hello",
        }
        report = self.read(npz(members | PAIR))
        self.assertEqual([array["name"] for array in report["arrays"]], ["x", "y"])
        why = {array["name"]: array["why"] for array in report["skipped"]}
        self.assertEqual(list(why), ["words", "objects", "notes.txt"])
        self.assertEqual(why["words"], "strings ('<U1')")
        self.assert_refused(npz(members), "holds no numbers")

    def test_dtype_serves_only_the_members_that_need_it(self):
        content = npz(PAIR | {"half.npy": npy_of_bytes("<V2", [1], b"\x80\x3f")})
        self.assert_refused(content, "half: ", "--dtype bf16")
        self.assertEqual(self.names(content, "--array x"), ["x"])
        got = self.read(content, "--dtype bf16")["arrays"]
        self.assertEqual([array["dtype"] for array in got], ["i32", "f32", "bf16"])
        self.assert_refused(npz(PAIR), "--dtype says u8", options="--dtype u8")

    def test_cut_short(self):
        self.assert_refused_when_cut(npz({"x.npy": npy([1])}), 4, "cut short")

    def test_one_wrong_byte_far_into_a_member(self):
        content = npz({"x.npy": npy([0] * 300_000 + [0x0A0B0C0D], "i32")})
        self.assert_refused(content.replace(b"\x0d\x0c\x0b\x0a", bytes(4)), "x: ", "checksum")

    def test_sizes_that_lie(self):
        self.assert_refused(npz({"x.npy": npy_of_bytes("<f4", [2**40], bytes(8))}), "x: cut short")
        self.assert_refused(npz({"x.npy": npy([1]) + b"\0"}), "x: has more data after")

        member = npy_of_bytes("|u1", [10**9], bytes(10**6))
        content = npz({"x.npy": member}, zipfile.ZIP_DEFLATED)
        sizes = [struct.pack("<I", len(member) + more) for more in (0, 10**9 - 10**6)]
        self.assert_refused(content.replace(*sizes), "x: cut short", "1000000 of the 1000000000")

    def test_a_miscounted_directory_hides_no_member(self):
        content = bytearray(npz(PAIR))
        struct.pack_into("<HH", content, content.index(b"PK\5\6") + 8, 1, 1)
        self.assert_refused(bytes(content), "more members than")

    def test_members_cannot_share_their_bytes(self):
        content = bytearray(npz({"x.npy": npy([1] * 500), "y.npy": npy([1])}))
        first, second = content.index(b"PK\1\2"), content.rindex(b"PK\1\2")
        content[second : second + 46] = content[first : first + 46]
        self.assert_refused(bytes(content), "members overlap")

    def test_members_are_counted_before_any_is_opened(self):
        with mock.patch("zipfile.ZIP64_LIMIT", 10):
            content = bytearray(npz(PAIR, zip64=True))
        struct.pack_into("<QQ", content, content.index(b"PK\6\6") + 24, 2**20 + 1, 2**20 + 1)
        self.assert_refused(bytes(content), "limit of 1048576 arrays")

    def test_other_faults(self):
        self.assert_refused(npz({}), "holds no arrays")
        self.assert_refused(npz({"x.npy": b"hello"}), "x: does not start as an npy file")
        self.assert_refused(npz(PAIR).replace(b"y.npy", b"x.npy"), "two arrays named 'x'")
        content = bytearray(npz(PAIR))
        content[content.index(b"PK\1\2") + 10] = 14
        self.assert_refused(bytes(content), "zip method 14")

    def test_a_pipe_needs_a_temporary_file(self):
        process = self.start("stats", "-", env=os.environ | {"TMPDIR": "absent"})
        self.assert_fails(process, "TMPDIR", "No such file", feed=npz(PAIR))
        self.output("stats", "-", feed=npz(PAIR), env=os.environ | {"TMPDIR": "."})
        self.assertEqual(list(self.folder.iterdir()), [])


class Safetensors(ContainerTest):
    def test_names_are_decoded(self):
        for name in 'a"\\/\b\f\n\r\t', "\x7f\x80\u07ff\u0800\uffff", "\U00010000\U0010ffff":
            self.assertEqual(self.names(safetensors({name: ("u8", [1])})), [name])
        halves = safetensors({"\udc00\ud800\ud800x": ("u8", [1])})
        self.assertEqual(self.names(halves), ["\ufffd\ufffd\ufffdx"])
        self.assert_refused(safetensors({"a\0b": ("u8", [1])}), "NUL character")

    def test_what_json_c_would_pass_over(self):
        self.assert_refused(with_json_header(b"{}\0more"), "NUL")

    def test_a_long_header_is_json_as_a_whole(self):
        x, y = (json.dumps({name: entry("U8", [0], 0, 0)})[1:-1].encode() for name in "xy")
        gap = b" " * 5000
        self.assertEqual(self.names(with_json_header(b"{%s%s,%s}" % (x, gap, y))), ["x", "y"])
        for form in b"{_,x}", b"{x_,}", b"{x_,_,y}", b"{x_,y", b"{x_}{y_,x}", b"{x_,y}_,{}":
            header = b"".join({"x": x, "y": y, "_": gap}.get(c, c.encode()) for c in form.decode())
            self.assert_refused(with_json_header(header), "not valid JSON")
        self.assert_refused(with_json_header(b"{%s%s,%s}" % (x, gap, x)), "named 'x'")

    def test_a_header_is_weighed_before_it_is_parsed(self):
        header = b'{"__metadata__": [' + b"[]," * 7 * 10**6 + b"{}]}"
        self.assert_refused(with_json_header(header), "4 GiB")
        marks = {"__metadata__": {"a": '":' * 2**21}, "x": entry("U8", [1], 0, 1)}
        self.assertEqual(self.names(with_json_header(marks, b"1")), ["x"])

    def test_unaligned_tensors(self):
        self.assert_tensors(self.read(safetensors(TENSORS))["arrays"], TENSORS)

    def test_many_sizes(self):
        tensors = of_many_sizes()
        self.assert_tensors(self.read(safetensors(tensors))["arrays"], tensors)

    def test_odd_types_and_shapes(self):
        header = {
            "scalar": entry("BF16", [], 0, 2),
            "empty": entry("F32", [0, 4], 2, 2),
            "scales": entry("F8_E8M0", [3], 2, 5),
            "complex": entry("C64", [1], 5, 13),
        }
        report = self.read(with_json_header(header, b"\xc0\x3f" + bytes(3) + pack([1, 2], "f32")))
        scalar, empty, pair = report["arrays"]
        self.assert_holds(scalar, shape=[], sum=1.5)
        self.assert_holds(empty, shape=[0, 4], count=0)
        self.assert_holds(pair, shape=[1, 2], complex=True, sum=3.0)
        self.assertIn("F8_E8M0", report["skipped"][0]["why"])

    def test_cut_short_even_after_the_arrays_chosen(self):
        good = safetensors(TENSORS)
        self.assert_refused_when_cut(good, 10, "cut short")
        self.assert_refused(good[:-1], "cut short", options="--array a")
        self.assert_refused(good + b"\0", "more data after")

    def test_headers_that_lie(self):
        for header, phrase in [
            ({"x": entry("U8", [2**50], 0, 2**50)}, "cut short"),
            ({"x": entry("F32", [3], 0, 8)}, "x: cut short"),
            ({"x": entry("F32", [1], 0, 8)}, "x: has more data"),
            ({"x": entry("F32", [2**40, 2**40], 0, 8)}, "too large"),
            ({"x": entry("U8", [1] * 65, 0, 1)}, "64 axes"),
            ({"x": entry("U8", [4], 4, 8)}, "gap"),
            ({"x": entry("U8", [8], 0, 8), "y": entry("U8", [4], 4, 8)}, "overlap"),
            ({"x": entry("U8", [8], 8, 0)}, "not a start and an end"),
            ({"x": entry("U8", [-8], 0, 8)}, "not a count"),
            ({"x": entry("U8", [8.0], 0, 8)}, "not a count"),
            ({"x": entry("U8", 8, 0, 8)}, "no list 'shape'"),
            ({"x": None}, "no 'dtype'"),
            ({"x": entry("U8", [2**70, 0], 0, 0)}, "not a count"),
            (b'{"x": ' + b"[" * 1000, "too deep"),
            (b'{"x": 1} {', "not valid JSON"),
        ]:
            self.assert_refused(with_json_header(header, bytes(8)), phrase)
        self.assert_refused(struct.pack("<Q", 2**63) + b'{"x"', "limit of 100000000")

    def test_tensors_are_counted_before_any_is_listed(self):
        for count, phrase in (2**20, "x: has no 'dtype'"), (2**20 + 1, "limit of 1048576 arrays"):
            header = b"{" + b'"x":0,' * count + b'"__metadata__":{}}'
            self.assert_refused(with_json_header(header), phrase)

    def test_raw_numbers_may_start_like_one(self):
        self.assertEqual(self.read(pack([2, 123], "i64"), "--dtype i64")["arrays"][0]["sum"], 125)


class Checkpoint(ContainerTest):
    def setUp(self):
        super().setUp()
        (self.folder / "model").mkdir()
        self.file(safetensors({k: TENSORS[k] for k in "ab"}), "model/1.safetensors")
        self.file(safetensors({"c": TENSORS["c"]}), "model/2.safetensors")

    def write_index(self, **changes):
        weight_map = {"a": "1.safetensors", "c": "2.safetensors", "b": "1.safetensors"} | changes
        return self.file(index(weight_map), "model/model.safetensors.index.json")

    def test_the_index_or_its_folder(self):
        name = self.write_index()
        self.file(index({"a": "pickled.bin"}), "model/pytorch_model.bin.index.json")
        for path in name, "model", "model/":
            self.assert_tensors(self.stats(path), TENSORS)

    def test_an_index_on_standard_input_is_in_the_working_folder(self):
        got = self.stats("-", feed=index({"c": "model/2.safetensors"}))
        self.assert_tensors(got, {"c": TENSORS["c"]})

    def test_a_folder_with_no_index(self):
        self.assert_fails(self.start("stats", "model"), "more than one *.safetensors")
        (self.folder / "model/1.safetensors").unlink()
        self.assert_tensors(self.stats("model"), {"c": TENSORS["c"]})

    def test_a_cache_of_links(self):
        (self.folder / "model/2.safetensors").rename(self.folder / "blob")
        (self.folder / "model/2.safetensors").symlink_to("../blob")
        self.assert_tensors(self.stats(self.write_index()), TENSORS)

    def test_it_cannot_point_outside(self):
        outside = self.file(safetensors({"c": TENSORS["c"]}), "outside.safetensors")
        (self.folder / "model/up").symlink_to("..")
        for shard in (
            f"../{outside}",
            f"./../{outside}",
            f"up/{outside}",
            str(self.folder / outside),
        ):
            self.assert_fails(self.start("stats", self.write_index(c=shard)), "outside its folder")

    def test_shards_that_are_not_as_listed(self):
        self.file(safetensors(TENSORS)[:-1], "model/short")
        self.file(pickle.dumps({"c": [1, 2, 3]}), "model/pickled")
        self.file(safetensors(TENSORS), "model/all")
        os.mkfifo(self.folder / "model/pipe")
        for shard, phrase in [
            ("absent", "absent: No such file"),
            ("short", "short: cut short"),
            ("pickled", "pickled: is not a safetensors file"),
            ("pipe", "pipe: is not a regular file"),
            ("1.safetensors", "1.safetensors: lacks 'c'"),
            ("all", "two arrays named 'a'"),
            (7, "names no file for 'c'"),
        ]:
            self.assert_fails(self.start("stats", self.write_index(c=shard)), phrase)

    def test_a_shard_is_not_read_by_a_third_path(self):
        name = self.write_index(b="./1.safetensors", d="././1.safetensors")
        self.assert_fails(self.start("stats", name), " ./1.safetensors: makes two arrays named 'a'")

    def test_other_json(self):
        self.assert_refused(b'{"weight_map": {' + b'"":0,' * 2**20 + b'"":0}}', "1048576 arrays")
        self.assert_refused(b'{"weight_map": {}}', "holds no arrays")
        self.assert_refused(b'{"hidden_size": 768}', "no 'weight_map'")
        self.assert_refused(index({"a": "b"})[:-1], "not valid JSON")


class Choosing(ContainerTest):
    CONTENT = safetensors(dict.fromkeys(["l.0.w", "l.0.b", "l.1.w", "x[0]"], ("u8", [1])))

    def test_names_and_patterns(self):
        for options, names in [
            ("--array l.0.b", ["l.0.b"]),
            ("--array *.w", ["l.0.w", "l.1.w"]),
            ("--array x[0] --array l.[1-9].?", ["l.1.w", "x[0]"]),
        ]:
            self.assertEqual(self.names(self.CONTENT, options), names)

    def test_nothing_chosen(self):
        self.assert_refused(self.CONTENT, "--array", "it has 'l.0.w', 'l.0.b'", options="--array w")
        self.assert_refused(npy([1]), "no name for --array", options="--array w")


LINES = """\
a.npz   4 arrays   on cpu
  name         type  shape    min     max     sum     mean    std
  größe        i32   [1, 2]  -1,000   3,000   2,000   1,000   2,000
  bad          f32   [2]      inf     inf     inf     inf     nan  1 NaN skipped, 1 inf
  none         f32   [0]      none    none    0       none    none
  \\x1b[2J\\x09  skipped: strings ('|S1')
"""


class Report(ContainerTest):
    def test_a_line_each(self):
        members = {
            "größe.npy": npy([-1000, 3000], "i32", [1, 2]),
            "bad.npy": npy([math.nan, math.inf]),
            "none.npy": npy([]),
            "\x1b[2J\t.npy": npy_of_bytes("|S1", [1], b"a"),
        }
        self.assertEqual(self.output("stats", self.file(npz(members), "a.npz")), LINES)

    def test_threads_write_what_one_does(self):
        """Some names are too long for a thread's page, and the tables too long to hold."""
        names = [f"{i}{'x' * 300_000 * (i % 50 == 49)}" for i in range(1000)]
        header = {
            name: entry("U8" if i % 7 else "F8_E8M0", [1], i, i + 1) for i, name in enumerate(names)
        }
        many = self.file(with_json_header(header, bytes(i % 256 for i in range(1000))), "many")
        values = [i * i for i in range(60_000)]
        long = self.file(npy(values, "i64", (len(values), 1)))
        for words in f"stats {many} {many}", f"compare {many} {many}", f"stats {long} --axis 1":
            for command in words.split(), [*words.split(), "--json"]:
                with self.subTest(command):
                    alone = self.output(*command, env=os.environ | {"ANYN_THREADS": "1"})
                    self.assertTrue(self.output(*command) == alone)
            self.assertIn("arrays", json.loads(alone))


if __name__ == "__main__":
    main()
