"""How `anyn compare` pairs the arrays of two files, and what it makes of bad ones."""

import json
import math
import os
import random
import subprocess
import zipfile

from arrays import npy, npy_of_bytes, pack
from comparing import EVERY_WAY, CompareTest, spoiled
from containers import index, npz, safetensors
from program import DEVICE, PATIENCE, main


def tensors(**values):
    return safetensors({name: ("f32", numbers) for name, numbers in values.items()})


class Pairing(CompareTest):
    def test_the_worst_come_first(self):
        a = tensors(e10=[1], e2=[1], close=[1.25], small=[3], large=[9], nan=[math.nan], a=[], s=[])
        b = tensors(e10=[1], e2=[1], close=[1], small=[1], large=[1], nan=[1], b=[], s=[1])
        want = [("s", "shape"), ("nan", "different"), ("large", "different")]
        want += [("small", "different"), ("a", "only_in_a"), ("b", "only_in_b"), ("close", "close")]
        self.assertEqual(
            self.statuses(a, b, "--atol 1"), [*want, ("e2", "equal"), ("e10", "equal")]
        )

    def test_an_unmatched_name_is_a_difference(self):
        for a, b in (tensors(x=[1], y=[1]), tensors(x=[1])), (tensors(x=[1]), tensors(x=[1], y=[])):
            self.assertFalse(self.compare(a, b)["same"])

    def test_lone_arrays_pair_whatever_their_names(self):
        got = self.pair(tensors(x=[1]), tensors(y=[1]))
        self.assertEqual((got["status"], got["a"]["name"], got["b"]["name"]), ("equal", "x", "y"))
        self.assertEqual(self.statuses(npy([1]), tensors(y=[1])), [("y", "equal")])
        self.assertEqual(self.statuses(npy([1]), npy([1])), [(None, "equal")])

    def test_choosing_arrays(self):
        a, b = tensors(w1=[1], w2=[2], x1=[3]), tensors(w1=[1], w2=[0], x2=[3])
        for options, want in [
            ("--array w1", [("w1", "equal")]),
            ("--array w*", [("w2", "different"), ("w1", "equal")]),
            ("--array x1", [("x1", "only_in_a")]),
            ("--array x2", [("x2", "only_in_b")]),
            ("--array x?", [("x1", "only_in_a"), ("x2", "only_in_b")]),
        ]:
            self.assertEqual(self.statuses(a, b, options, ["", "ab"]), want)
        self.assertEqual(self.statuses(npy([0]), b, "--array w2"), [("w2", "equal")])

    def test_choosing_nothing_is_an_error(self):
        named = tensors(x=[1], y=[1])
        for a, b, phrase in [
            (named, named, "a: has no array 'z' for --array to choose; it has 'x', 'y'"),
            (npy([1]), named, "b: has no array 'z'"),
            (npy([1]), npy([1]), "a: its array has no name"),
        ]:
            self.assert_fails(self.start_comparing(a, b, "--array z"), phrase)

    def test_every_pattern_must_match_somewhere(self):
        a, b = self.file(tensors(w=[1], bias=[1]), "a"), self.file(tensors(w=[1], x=[2]), "b")
        for command in ["compare", a, b], ["stats", a], ["stats", a, b]:
            self.assert_fails(self.start(*command, "--array=w", "--array=bais"), "no array 'bais'")
        self.assertEqual(len(self.stats(a, b, "--array=w", "--array=bias", "--array=x")), 4)

    def test_many_tensors_each_get_their_own_figures(self):
        rng = random.Random(3)
        b = {f"t{i}": list(rng.randbytes(rng.choice([20, 99, 1000]))) for i in range(300)}
        b["large"] = list(rng.randbytes(200_000))
        a = {name: spoiled(b[name], rng, 5) for name in rng.sample(list(b), len(b))}
        files = (safetensors({k: ("i32", v) for k, v in side.items()}) for side in (a, b))
        pairs = self.compare(*files)["arrays"]
        self.assertCountEqual([pair["name"] for pair in pairs], b)
        for pair in pairs:
            self.assert_figures(pair, a[pair["name"]], b[pair["name"]], pair["b"]["shape"])

    def test_a_folder_of_shards_against_standard_input(self):
        self.file(tensors(x=[1]), "1.safetensors")
        self.file(tensors(y=[2]), "2.safetensors")
        self.file(index({"x": "1.safetensors", "y": "2.safetensors"}), "m.index.json")
        process = self.start("compare", ".", "-", "--json", "--device", DEVICE)
        same, out = self.answer(process, feed=tensors(y=[2], x=[1]))
        self.assertEqual((same, len(json.loads(out)["arrays"])), (True, 2))

    def test_what_is_not_numbers_is_equal_only_if_identical(self):
        def strings(content, descr="|S500", shape=(2,)):
            return npy_of_bytes(descr, shape, content.ljust(1000))

        for b, status in [
            (strings(b"ab"), "equal"),
            (strings(b"ac"), "different"),
            (strings(b"ab", descr="|V500"), "different"),
            (strings(b"ab", shape=[1, 2]), "shape"),
            (npy([97, 98], "u8"), "different"),
        ]:
            got = self.pair(strings(b"ab"), b, "--atol 9", ["", "ab"])
            self.assert_holds(got, status=status, mismatches=None)

    def test_columns_of_text(self):
        a = b"id,x\nab,1\nc,2\n"
        for b, status in (b'x;id\n1;"ab"\n2;c\n', "equal"), (b"id,x\na,1\nbc,2\n", "different"):
            self.assertEqual(dict(self.statuses(a, b)), {"id": status, "x": "equal"})


class Options(CompareTest):
    def test_they_need_suit_only_one_file(self):
        raw = b"skip" + pack([1.5, 2], "f16", ">")
        options = "--dtype f16 --endian big --offset 4"
        self.assertTrue(self.compare(raw, npy([1.5, 2]), options)["same"])
        bf16 = npy_of_bytes("|V2", [2], b"\xc0\x3f\x00\x40")
        for reference in npy([1.5, 2]), b"1.5\n2\n":
            self.assertTrue(self.compare(reference, bf16, "--dtype bf16")["same"])

    def test_one_that_suits_neither_is_an_error(self):
        self.assert_fails(self.start_comparing(npy([1]), npy([1]), "--dtype u8"), "a: ", "--dtype")

    def test_raw_numbers_whose_count_only_the_end_tells(self):
        rng = random.Random(4)
        b = [0, *rng.randbytes(2**17 - 1)]  # which ends where a chunk does
        a = spoiled(b, rng)
        raw = pack(b, "u16")
        got = self.pair(pack(a, "u16"), raw, "--dtype u16", EVERY_WAY)
        self.assert_figures(got, a, b, [len(b)])
        self.assert_figures(
            self.pair(pack(a, "u16"), npy(b, "i32"), "--dtype u16", ["a"]), a, b, [len(b)]
        )
        for other, shape in [
            (raw + b"\0\0", [len(b) + 1]),
            (npy([*b, 0], "u16"), [len(b) + 1]),
            (npy(b[1:], "u16"), [len(b) - 1]),
            (npy(b, "u16", [2, 2**16]), [2, 2**16]),
        ]:
            got = self.pair(raw, other, "--dtype u16", EVERY_WAY)
            self.assert_holds(got, status="shape", count=None)
            self.assertEqual((got["a"]["shape"], got["b"]["shape"]), ([len(b)], shape))

    def test_an_endless_stream_is_read_only_past_the_other_side(self):
        for other, count in [
            (npy([0, 0]), 2),
            (npy([0] * 600, shape=[20, 30]), 600),
            (bytes(4000), 1000),
            (tensors(x=[0], y=[0] * 3), 3),
        ]:
            for side, paths in ("a", ["/dev/zero", "-"]), ("b", ["-", "/dev/zero"]):
                args = "compare", *paths, "--dtype=f32", "--device", DEVICE
                same, out = self.answer(self.start(*args, "--json"), other)
                (got,) = (p[side] for p in json.loads(out)["arrays"] if p[side])
                self.assertEqual((same, got["shape"], got["longer_than"]), (False, None, count))
                self.assertIn(f"[longer than {count}]", self.answer(self.start(*args), other)[1])

    def test_for_one_side(self):
        clean = b"n,v\na,1.5\nb,2\n"
        saved = b"Title\n\nn;v\na;1,5\nb;2\nTotal;3,5\n"
        options = "--skip-lines {0}:1-2 --totals {0}:yes --decimal {0}:comma"
        self.assertTrue(self.compare(clean, saved, options.format("b"))["same"])
        got = self.compare(saved, clean, options.format("a"))
        want = [("a", "skip-lines", 1, 1), ("a", "totals", 1, 6)]
        self.assertEqual((got["same"], [tuple(o.values()) for o in got["left_out"]]), (True, want))
        raw = pack([1, 2], "f16"), b"...." + pack([1, 2], "i32", ">")
        options = "--dtype f16 --dtype b:i32 --endian b:big --offset b:4"
        self.assertTrue(self.compare(*raw, options)["same"])
        self.assertEqual(self.pair(*[tensors(**{"b:0": [1]})] * 2, "--array b:0")["name"], "b:0")

    def test_one_for_a_side_must_suit_that_side(self):
        process = self.start_comparing(npy([1], "u8"), npy([1]), "--dtype b:u8")
        self.assert_fails(process, "b: its content says f32")

    def test_advice_is_for_the_file_at_fault(self):
        clean = b"n,v\na,1\nb,2\nc,777\n"
        for bad, advice in [
            (b"n,v\na,1\nb,2\nTotal,3\n", "--totals {0}:yes to leave it out, or --totals {0}:no"),
            (b"n,v\n,kg\na,1\n", "--skip-lines {0}:LINES; or choose other columns with --array\n"),
            (b"n\tv\na\t1,5\n", "--decimal {0}:comma"),
            (b"0,1\n0.5,2\n", "--header {0}:yes or --header {0}:no"),
            (bytes(4), "--dtype {0}:f32"),
        ]:
            self.assert_fails(self.start_comparing(bad, clean), advice.format("a"))
            self.assert_fails(self.start_comparing(clean, bad), advice.format("b"))

    def test_raw_numbers_that_look_like_text_keep_their_type(self):
        text = b"1\n2\n"
        self.assert_fails(self.start_comparing(text, npy([1, 2], "u8"), "--dtype u8"), "a:little")
        self.assert_fails(self.start_comparing(npy([1, 2], "f64"), text, "--dtype f64"), "b: ")
        self.assertTrue(self.compare(text, npy(text, "u8"), "--dtype u8 --endian a:little")["same"])
        self.assertTrue(self.compare(text, b"\1\2", "--dtype u8")["same"])

    def test_two_named_pipes_from_one_writer(self):
        self.file(npy([1, 2]), "w")
        for name in "ab":
            os.mkfifo(self.folder / name)
        for opening in "3>a 4>b", "4>b 3>a":
            process = self.start("compare", "a", "b", "--device", DEVICE)
            script = f"exec {opening}; cat w >&3; cat w >&4"
            subprocess.run(["sh", "-c", script], cwd=self.folder, timeout=PATIENCE, check=True)
            self.assertTrue(self.answer(process)[0])


class BadFiles(CompareTest):
    def assert_blamed(self, bad, good, phrase, options=""):
        """On either side, as a file and through a pipe."""
        for a, b, side in (bad, good, "a"), (good, bad, "b"):
            self.assert_fails(self.start_comparing(a, b, options), f"anyn: {side}: ", phrase)
            self.assert_fails(self.start_comparing(a, b, options, side), "anyn: /dev/fd/", phrase)

    def test_cut_short_or_too_long(self):
        array = npy_of_bytes("<f8", [600, 600], bytes(8 * 600 * 600))
        transposed = array.replace(b"False", b"True ")
        for good in array, transposed, tensors(x=[0] * 999, y=[0] * 999):
            self.assert_blamed(good[:-1], good, "cut short")
            self.assert_blamed(good + b"\0", good, "more data")

    def test_even_if_nothing_is_compared(self):
        self.assert_blamed(npy([0] * 999)[:-1], npy([0]), "cut short")

    def test_a_pipe_that_claims_far_more_than_it_has(self):
        for fortran in False, True:
            liar = npy_of_bytes("|u1", [2**30, 2**30], bytes(9999), fortran=fortran)
            self.assert_fails(self.start_comparing(liar, liar, piped="ab"), "cut short")

    def test_raw_numbers_that_do_not_fit(self):
        self.assert_blamed(bytes(4001), bytes(4000), "not a multiple", "--dtype f32")

    def test_a_wrong_checksum(self):
        member = npy_of_bytes("|u1", [9999], b"\1" * 9999)
        good = npz({"x.npy": member})
        self.assert_blamed(good.replace(b"\1" * 9999, b"\1" * 9998 + b"\2"), good, "checksum")

    def test_damage_to_deflated_data(self):
        member = npy(list(random.Random(5).randbytes(300_000)), "u16")
        good = npz({"x.npy": member}, zipfile.ZIP_DEFLATED)
        self.assert_blamed(good[:200_000] + bytes(999) + good[200_999:], good, "x: ")

    def test_a_file_that_shrinks(self):
        content = npy_of_bytes("|u1", [2**24], bytes(2**24))
        process = self.start("compare", "-", self.file(content), "--device", DEVICE)
        process.stdin.write(content[: 2**22])  # more than a pipe holds, so both are open after it
        process.stdin.flush()
        os.truncate(self.folder / "data.npy", 2**23)
        self.assert_fails(process, "data.npy: shrank", feed=content[2**22 :])

    def test_a_git_lfs_pointer(self):
        pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:12ab\nsize 99\n"
        self.assert_blamed(pointer, npy([1]), "git lfs pull")
        self.file(pointer, "shard")
        self.assert_fails(self.start_comparing(index({"x": "shard"}), npy([1])), "shard: is a Git")

    def test_a_picture_spares_every_shard(self):
        shard = tensors(x=[1])
        self.file(shard, "s.png")
        self.file(tensors(y=[1]), "t")
        checkpoint = index({"x": "s.png", "y": "t"})
        for chosen in "xy":
            process = self.start_comparing(npy([2]), checkpoint, f"--array {chosen} --diff s.png")
            self.assert_fails(process, "s.png: is an input")
        self.assertEqual((self.folder / "s.png").read_bytes(), shard)

    def test_a_missing_file(self):
        self.assert_fails(self.start("compare", self.file(npy([1])), "gone"), "gone: No such file")

    def test_one_pipe_by_two_names(self):
        self.assert_fails(self.start("compare", "-", "/dev/stdin"), "only once")


if __name__ == "__main__":
    main()
