"""The progress bar: on a terminal only, for long work only, and gone afterwards."""

import os
import time

from arrays import npy, npy_of_bytes
from program import PATIENCE, ProgramTest, all_shown_on, main

ERASE = b"\x1b[K"
HALF = bytes(2**22)  # more than a pipe holds, so the program is at work once it is written
FIRST_HALF = npy_of_bytes("|u1", [2 * len(HALF)], HALF)
LONG_ENOUGH = 0.7  # seconds


def finish_slowly(process, first, second):
    process.stdin.write(first)
    process.stdin.flush()
    time.sleep(LONG_ENOUGH)
    return process.communicate(second, PATIENCE)


class Terminal(ProgramTest):
    def screen(self, *args, first=b"", second=b"", **options):
        """All that a terminal is sent by a command whose input pauses between two parts."""
        process, terminal = self.start_on_terminal(*args, **options)
        if first:
            finish_slowly(process, first, second)
        return all_shown_on(terminal)

    def test_long_work_has_a_bar_that_is_erased_before_the_report(self):
        shown = self.screen("stats", "-", first=FIRST_HALF, second=HALF)
        bars, report = shown.split(b"\r" + ERASE)
        self.assertRegex(bars, rb"\r [5-9]\d% \[#+ +\] \d of 8 MB")
        self.assertNotIn(b"\n", bars)
        self.assertRegex(report, rb"\Astandard input   u8 \[8388608\][^\x1b]*\Z")

    def test_a_comparison_has_one_bar_for_both_files(self):
        args = "compare", "-", self.file(FIRST_HALF + HALF)
        bars, report = self.screen(*args, first=FIRST_HALF, second=HALF).split(b"\r" + ERASE)
        self.assertRegex(bars, rb"\A\r [5-9]\d% \[#+ +\] \d+ of 16 MB")
        self.assertRegex(report, rb"\AEQUAL[^\x1b]*\Z")

    def test_it_is_erased_before_an_error(self):
        shown = self.screen("stats", "-", first=FIRST_HALF, second=HALF[1:])
        self.assertIn(b"\r" + ERASE + b"anyn: standard input: cut short", shown)

    def test_an_unknown_size_and_several_files(self):
        args = "stats", self.file(b"\1"), "-", "--dtype", "u8"
        self.assertRegex(self.screen(*args, first=HALF, second=HALF), rb"file 2 of 2  \d MB read")

    def test_it_fits_a_narrow_terminal(self):
        shown = self.screen("stats", "-", first=FIRST_HALF, second=HALF, columns=20)
        self.assertEqual(len(shown.split(ERASE)[0]), len(b"\r") + 19)

    def test_short_work_has_none(self):
        self.assertRegex(self.screen("stats", self.file(npy([1]))), rb"\Adata.npy[^\x1b]*\Z")

    def test_a_dumb_terminal_has_none(self):
        shown = self.screen("stats", "-", first=FIRST_HALF, second=HALF, kind="dumb")
        self.assertRegex(shown, rb"\Astandard input[^\x1b]*\Z")

    def test_a_pipe_has_none(self):
        process = self.start("stats", "-", env=os.environ | {"TERM": "xterm"})
        _, message = finish_slowly(process, FIRST_HALF, HALF)
        self.assertEqual((process.returncode, message), (0, b""))


if __name__ == "__main__":
    main()
