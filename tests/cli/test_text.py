"""The report as people read it, and names that are not plain text."""

import math
import os

from arrays import npy, npy_of_bytes, pack
from program import ProgramTest, main

TWO_FILES = """\
floats.npy   f32 [2, 1000]   2,000 elements   on cpu
  min   -0.1     at [0, 7], index 7
  max    1,234   at [1, 998], index 1,998
  sum    1,233.8999999985099
  mean   0.6175675675668217
  std    27.599977453697946
  NaNs   2, skipped; the first is at [1, 1], index 1,001

standard input   u64 [2]   2 elements   on cpu
  min    18,446,744,073,709,551,615   at index 0
  max    18,446,744,073,709,551,615   at index 0
  sum    36,893,488,147,419,103,230
  mean   1.8446744073709552e+19
  std    0
"""


class Text(ProgramTest):
    def test_two_files(self):
        values = [0.0] * 2000
        values[7], values[1001], values[1500], values[1998] = -0.1, math.nan, math.nan, 1234
        name = self.file(npy(values, "f32", [2, 1000]), "floats.npy")
        got = self.output("stats", name, "-", feed=npy([2**64 - 1] * 2, "u64"))
        self.assertEqual(got, TWO_FILES)

    def test_values_have_the_digits_of_their_own_type(self):
        self.assertIn("max    0.1 ", self.output("stats", self.file(npy([0.1], "f16"))))
        bf16 = self.file(b"\x49\x40")
        self.assertIn("max    3.14 ", self.output("stats", bf16, "--dtype", "bf16"))

    def test_remarks(self):
        for content, remark in [
            (npy([]), "no min, max, mean or std"),
            (npy([math.nan]), "no min, max, mean or std"),
            (npy([math.inf, 1, -math.inf]), "infs   2\n"),
            (npy_of_bytes("<c8", [1], pack([1, 2], "f32")), "last axis of (real, imaginary)"),
        ]:
            self.assertIn(remark, self.output("stats", self.file(content)))


class Names(ProgramTest):
    def test_any_bytes(self):
        lost = "\ufffd"
        for raw, printed, in_json in [
            ('é 雪 🙂"\\'.encode(), 'é 雪 🙂"\\', 'é 雪 🙂"\\'),
            (b"a\x1b[2J\n\x7f", r"a\x1b[2J\x0a\x7f", "a\x1b[2J\n\x7f"),
            (b"csi\xc2\x9b", r"csi\xc2\x9b", "csi\x9b"),
            (b"bidi\xe2\x80\xae", r"bidi\xe2\x80\xae", "bidi\u202e"),
            (b"latin\xe9.", r"latin\xe9.", f"latin{lost}."),
            (b"cut\xe2\x80", r"cut\xe2\x80", "cut" + lost * 2),
            (b"overlong\xc0\x9b", r"overlong\xc0\x9b", "overlong" + lost * 2),
            (b"surrogate\xed\xa0\x80", r"surrogate\xed\xa0\x80", "surrogate" + lost * 3),
            (b"high\xf4\x90\x80\x80", r"high\xf4\x90\x80\x80", "high" + lost * 4),
        ]:
            with self.subTest(raw):
                name = os.fsdecode(raw)
                self.assert_fails(self.start("stats", name), printed + ": No such file")
                self.file(npy([1]), name)
                self.assertEqual(self.output("stats", name).split("   ")[0], printed)
                self.assertEqual(self.stats(name)[0]["file"], in_json)
                report = self.output("stats", name, "--json")
                self.assertTrue(report.replace("\n", "").isprintable())


if __name__ == "__main__":
    main()
