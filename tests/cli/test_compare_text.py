"""What `anyn compare` prints for people."""

import math
import textwrap

from arrays import npy, npy_of_bytes, pack
from comparing import CompareTest
from containers import npz, safetensors
from images import png
from program import main

NAN = math.nan


class Text(CompareTest):
    def text(self, a, b, options=""):
        return self.answer(self.start_comparing(a, b, options))[1]

    def assert_prints(self, a, b, options, want):
        self.assertEqual(self.text(a, b, options), textwrap.dedent(want).lstrip("\n"))

    def test_a_failure(self):
        a, b = [1.0] * 2000, [1.0] * 2000
        a[0], a[1020], a[1031], a[1999], b[1020] = 1 + 2**-23, 0.75, 1.5, NAN, 0.25
        want = """
            DIFFERENT   f32 [2, 100, 10]   rule: |a-b| <= 1e-05 + 1.3e-06*|b|   on cpu
              matching     1,997 of 2,000 (99.85%), 1,996 of them equal
              mismatches   3: 2 finite, all within [1, 2..3, 0..1]; 1 NaN, at [1, 99, 9]
              first        [1, 2, 0]   a 0.75   b 0.25
              worst        [1, 2, 0]   a 0.75   b 0.25   off by 0.5
              relative     [1, 2, 0]   a 0.75   b 0.25   off by 2*|b|
              in ulps      [1, 2, 0]   a 0.75   b 0.25   off by 12,582,912 ulps
              rmse         0.0158
              Drawn in d.png, with 2 slices overlaid.
            """
        files = (npy(values, shape=[2, 100, 10]) for values in (a, b))
        self.assert_prints(*files, "--tol auto --diff d.png", want)

    def test_a_pass_shows_its_largest_error_and_tells_types_apart(self):
        want = """
            CLOSE   f16 vs f32 [2]   rule: within 1 ulp   on cpu
              matching     2 of 2 (100%), 1 of them equal
              worst        [0]   a 0.099975586   b 0.1   off by 2.4415553e-05
            """
        text = self.text(npy([0.1, NAN], "f16"), npy([0.1, NAN]), "--ulps 1")
        self.assertIn(textwrap.dedent(want).lstrip("\n"), text)
        self.assertIn("1 matching pair is NaN on both sides.\n  The types differ", text)

    def test_an_image(self):
        want = """
            DIFFERENT   u8 [1, 3, 3]   rule: exact   on cpu
              matching     7 of 9 (77.78%)
              pixels       2 of 3 (66.67%) match; 1 does not
              mismatches   2, all within [0, 1, 0..2]
              first        [0, 1, 0]   a 3   b 0
              worst        [0, 1, 2]   a 4   b 0   off by 4
              rmse         1.67
              Places are [y, x, channel].
            """
        a, b = png(3, [[0, 0, 0, 3, 0, 4, 0, 0, 0]], colour=2), png(3, [[0] * 9], colour=2)
        self.assert_prints(a, b, "", want)

    def test_several_arrays(self):
        a = {"same": ("u8", [1]), "long": ("i8", [1]), "w": ("f32", [NAN, 2, NAN]), "x": ("u8", [])}
        b = {"same": ("i8", [1]), "long": ("i8", [1, 2]), "w": ("f32", [0, 4, NAN])}
        want = """
            DIFFERENT   4 arrays: 1 other shape, 1 different, 1 only in a, 1 equal   rule: exact   on cpu
              name  status       type      shape       mismatches  largest error
              long  other shape  i8        [1] vs [2]
              w     different    f32       [3]         2 (66.67%)  2 at [1]       1 NaN or infinite, 1 NaN on both sides
              x     only in a    u8        [0]
              same  equal        u8 vs i8  [1]         0           0
            """  # noqa: E501
        self.assert_prints(safetensors(a), safetensors(b), "", want)

    def test_remarks(self):
        one, nan = npy([1]), npy([NAN])
        pair = npy_of_bytes("<c8", [1], pack([1, 2], "f32"))
        words, others = npy_of_bytes("|S1", [1], b"x"), npy_of_bytes("|S1", [1], b"y")
        mixed = safetensors({"x": ("f16", [1]), "y": ("f32", [1])})
        for a, b, options, phrase in [
            (one, one, "", "EQUAL   f32 [1]   rule: exact"),
            (one, one, "", "worst        off by 0\n"),
            (one, one, "--rtol 0.5 --ulps 2", "rule: |a-b| <= 0.5*|b|, or within 2 ulps"),
            (one, one, "--atol 0.5 --nan-differs", "rule: |a-b| <= 0.5; no NaN matches"),
            (mixed, mixed, "--tol auto", "rule: each type's auto tolerance"),
            (nan, nan, "", "Every element is NaN on both sides"),
            (nan, one, "", "none: no pair is finite"),
            (npy([math.inf]), one, "", "1 infinite, at [0]"),
            (npy([0, NAN, NAN]), npy([0] * 3), "", "2 NaN or infinite, the first at [1]"),
            (npy([]), npy([]), "", "Both are empty"),
            (one, npy([1], "f64"), "--bitwise", "exact values are compared, not bits"),
            (pair, pair, "", "Complex numbers"),
            (one, npy([1], shape=[1, 1]), "", "f32 [1] vs [1, 1]"),
            (bytes(4), npy([0], shape=[1, 1]), "--dtype f32", "its shape from --shape"),
            (one, npy([1, 2]), "--diff d.png", "no picture was written"),
            (words, words, "", "strings ('|S1'): the bytes are identical"),
            (words, others, "", "the bytes differ"),
            (words, one, "", "strings ('|S1') in a, and numbers in b"),
            (b"id,x\nab,1\ncd,2\n", b"id,x\nab,1\nc,2\n", "", "at [1]: a 'cd', b 'c'"),
            (npz({"x.npy": one}), npz({"y.npy": one}), "", "EQUAL   x vs y   f32"),
            (mixed, safetensors({"y": ("f32", [1])}), "--array x", "It is only in a"),
        ]:
            self.assertIn(phrase, self.text(a, b, options))

    def test_hints(self):
        gray, rgb, rgba = (png(1, [[0] * n], colour) for n, colour in ((1, 0), (3, 2), (4, 6)))
        nan, other_nan = npy([0, NAN]), npy_of_bytes("<f4", [2], pack([0, 0x7FC00001], "u32"))
        pair = npy_of_bytes("<c8", [1], pack([1, 2], "f32"))
        checkpoint = safetensors({"x": ("f32", [1]), "y": ("f32", [1])})
        named, bare = b"# by hand\nx,y\n1,2\n", b"1,2\n"
        for a, b, options, phrase in [
            (gray, npy([0], "u8", [1, 1]), "", "save b with one too, as x[..., None]"),
            (rgb, rgba, "", "Only b has a last channel such as alpha"),
            (rgb, gray, "", "a has more channels"),
            (checkpoint, npy([1]), "", "choose its counterpart in a with --array"),
            (named, bare, "", "give --header b:yes"),
            (bare, named, "", "give --skip-lines b:2"),
            (bare, named, "--skip-lines b:2", "EQUAL"),
            (
                b"id,x\na,1\n",
                b"id,x\na,1\nb,2\n",
                "",
                "text, not compared since the lengths differ",
            ),
            (nan, npy([0, 1]), "", "off by 0 among finite pairs"),
            (nan, other_nan, "--bitwise", "Both are NaN at [1], but their bits differ"),
            (pair, npy([1, 2], shape=[1, 2]), "", "Complex numbers in a only"),
            (npy([1]), pair, "", "Complex numbers in b only"),
            (b"1\n2\n", b"1\n777\n", "--totals yes", "Left out of b by --totals: line 2, '777'."),
            (b"t\nu\n1\n", b"1\n", "--skip-lines a:2,1", "--skip-lines: line 1, 't', and 1 more."),
        ]:
            self.assertIn(phrase, self.text(a, b, options))

    def test_wide_and_combining_characters_keep_the_columns(self):
        names = {"\u540d\u524d\u540d": "  ", "e\u0301": " " * 7, "plain": "   "}
        file = safetensors(dict.fromkeys(names, ("u8", [1])))
        for name, padding in names.items():
            self.assertIn(f"  {name}{padding}equal", self.text(file, file))

    def test_names_and_fields_stay_text(self):
        hostile = "\x1b[2J\t\n"
        a = safetensors({hostile: ("u8", [1]), "x": ("u8", [1])})
        for b, options in (a, ""), (npy([1], "u8"), "--array *J*"):
            self.assertIn(r"\x1b[2J\x09\x0a", self.text(a, b, options))
        text = self.text("id,x\n\u202e,1\n".encode(), b"id,x\nq,1\n")
        self.assertIn(r"a '\xe2\x80\xae'", text)
        marks = safetensors({"\u200e\u200f\u061c": ("u8", [1])})
        self.assertIn(r"\xe2\x80\x8e\xe2\x80\x8f\xd8\x9c", self.text(marks, marks))


if __name__ == "__main__":
    main()
