"""A failure on any rank ends them all with status 2, one message and no report."""

import os
import unittest

from arrays import npy
from containers import npz
from program import SANITIZERS, main
from ranks import RanksTest

RANKS = 3
IN_OWN_FOLDER = "cd $rank"


class Failures(RanksTest):
    def copies(self, name, *contents):
        """A file in each rank's own folder, or None for none."""
        for rank, content in enumerate(contents):
            (self.folder / str(rank)).mkdir(exist_ok=True)
            if content is not None:
                self.file(content, f"{rank}/{name}")

    def assert_all_fail(self, words, pattern, before=""):
        # The shells succeed, so it is not mpirun that ends the other ranks.
        status, output, message = self.in_shells(RANKS, words, before, 'echo "status $?"')
        self.assertEqual((status, output), (0, "status 2\n" * RANKS), message)
        self.assertRegex(message, rf"\Aanyn: {pattern}\n\Z")

    def test_a_failure_everywhere_has_anyns_message(self):
        self.file(npy([1, 2, 3])[:-1], "short.npy")
        for words in ["compare short.npy short.npy", "stats none", "stats x --bins 0"]:
            self.assert_as_anyn(words, status=2)

    def test_the_earliest_file_is_blamed(self):
        self.file(b"x\n1\n", "good.csv")
        self.file(b"x\n1\ny\n", "bad.csv")
        self.assert_all_fail("stats good.csv bad.csv none.npy", r"bad\.csv: .*\(rank 1, on .*\)")

    def test_a_file_that_one_rank_lacks(self):
        self.copies("x.npy", npy([1, 2]), npy([1, 2]), None)
        cause = r"x\.npy: No such file or directory \(rank 2, on .*\)"
        self.assert_all_fail("stats x.npy", cause, IN_OWN_FOLDER)
        self.assert_all_fail("compare x.npy x.npy --diff x.png", cause, IN_OWN_FOLDER)
        self.assertEqual(list(self.folder.glob("*/*.png")), [])

    def test_damage_in_one_ranks_share(self):
        content = npz({f"{name}.npy": npy([value] * 9, "u8") for value, name in enumerate("abc")})
        self.file(content.replace(b"\2" * 9, b"\3" * 9), "x.npz")
        self.assert_all_fail("stats x.npz", r"x\.npz: c: .*checksum.*\(rank 2, on .*\)")

    @unittest.skipIf(SANITIZERS, "they need the address space")
    def test_no_memory_on_one_rank(self):
        header = b"P5 30000 30000 255\n"
        self.sparse_file(len(header) + 30000**2, "large.pgm", header)
        self.file(b"1\n", "small.csv")
        limit = "[ $rank != 1 ] || ulimit -d 400000"
        self.assert_all_fail("stats small.csv large.pgm", r".*memory.*\(rank 1, on .*\)", limit)

    def test_a_rank_that_waits_for_a_pipe_is_stopped(self):
        os.mkfifo(self.folder / "silent")
        self.file(b"1\n", "good.csv")
        self.file(b"\x89PNG\r\n\x1a\n", "bad.png")
        self.assert_all_fail("stats good.csv silent bad.png", r"bad\.png: .*")

    def test_ranks_that_see_different_files(self):
        self.copies("x.npy", npy([1, 2]), npy([1, 2, 3]), npy([1, 2]))
        self.assert_all_fail("stats x.npy", "the ranks differ in .*files.*", IN_OWN_FOLDER)

    def test_ranks_that_are_told_different_things(self):
        self.assert_all_fail("primes count 10$rank", "the ranks differ in their arguments.*")

    def test_a_missing_gpu(self):
        hide = "export CUDA_VISIBLE_DEVICES="
        self.assert_all_fail("primes count 100 --device gpu", ".*GPU.*", hide)

    def test_a_report_that_cannot_be_written(self):
        self.assert_all_fail("primes count 100 > /dev/full", "cannot write to standard output.*")

    def test_commands_that_are_not_shared(self):
        for words in ["primes list 100", "devices"]:
            self.assert_all_fail(words, "anyn-mpi takes stats, compare or primes count.*")

    def test_a_difference_is_every_ranks_status(self):
        self.file(npy([1]), "a.npy")
        self.file(npy([2]), "b.npy")
        done = self.in_shells(RANKS, "compare a.npy b.npy > /dev/null", after="echo $?")
        self.assertEqual(done, (0, "1\n" * RANKS, ""))


if __name__ == "__main__":
    main()
