"""anyn-mpi prints what anyn does, and ends with its status, on any number of ranks."""

from inputs import InputsTest
from program import main
from ranks import ANYN_MPI, RANK_COUNTS

DIVISIBLE = "a/c.npy a/fortran.npy a/complex.npy a/stored.npz a/deflated.npz a/model"
SMALL = "a/two.npy a/scalar.npy a/empty.npy a/picture.png a/table.csv b/table.csv b/picture.png"


class Stats(InputsTest):
    def test_every_format(self):
        self.assert_as_anyn(f"stats {DIVISIBLE} {SMALL} a/one.safetensors --json", RANK_COUNTS)
        self.assert_as_anyn(f"stats {SMALL} {DIVISIBLE}")
        self.assert_as_anyn("stats a/raw.bin --dtype f32 --offset 12 --endian big")

    def test_more_ranks_than_elements(self):
        self.assert_as_anyn("stats b/two.npy b/scalar.npy b/empty.npy --histogram", [7])

    def test_many_files_go_whole(self):
        self.assert_as_anyn(
            "stats --json --bins 5" + " a/c.npy b/stored.npz a/ids.npy a/table.csv" * 20
        )

    def test_histograms(self):
        self.assert_as_anyn(f"stats {DIVISIBLE} {SMALL} --histogram", [2, 7])
        self.assert_as_anyn(f"stats {DIVISIBLE} {SMALL} --range -4:8 --json")

    def test_axes(self):
        self.assert_as_anyn("stats a/c.npy a/fortran.npy a/picture.png a/empty.npy --axis 0,1")
        self.assert_as_anyn("stats a/complex.npy a/model a/stored.npz --axis 0 --json", [2])

    def test_the_lines_of_one_file(self):
        self.assert_as_anyn("stats a/c.npy --axis 1", [2, 7])
        self.assert_as_anyn("stats a/large_fortran.npy --axis 0 --json")
        self.assert_as_anyn("stats a/complex.npy --axis 0,1,3")
        self.assert_as_anyn("stats a/model --axis 0")
        self.assert_as_anyn("stats a/model --axis 1", status=2)
        self.assert_as_anyn("stats a/raw.bin --dtype i32 --shape 37x2173 --axis 0")
        self.assert_as_anyn("stats a/wide.npy --axis 0,2 --json", [2, 3])

    def test_a_pattern_may_match_on_another_rank(self):
        self.assert_as_anyn("stats a/table.csv b/table.csv a/model --array x --array layer.0")
        self.assert_as_anyn("stats a/table.csv a/model --array y --array layer.0", status=2)

    def test_standard_input(self):
        feed = (self.folder / "a/fortran.npy").read_bytes()
        self.assert_as_anyn("stats b/c.npy - a/picture.png --histogram", feed=feed)


class Compare(InputsTest):
    def test_arrays(self):
        self.assert_as_anyn("compare a/c.npy b/c.npy --atol 0.3", RANK_COUNTS, 1)
        self.assert_as_anyn("compare b/c.npy b/c.npy --json", [2])
        self.assert_as_anyn("compare a/raw.bin b/c.npy --dtype f32 --shape 37x41x53", status=1)

    def test_more_ranks_than_elements(self):
        self.assert_as_anyn("compare a/scalar.npy b/scalar.npy --json", [7], 1)
        self.assert_as_anyn("compare a/empty.npy b/empty.npy --json")

    def test_fortran_order(self):
        self.assert_as_anyn("compare a/large_fortran.npy b/large_fortran.npy --json", [7], 1)
        self.assert_as_anyn("compare a/large_fortran.npy b/large_c.npy --json", status=1)
        self.assert_as_anyn("compare a/complex.npy b/complex.npy --ulps 2", status=1)

    def test_many_arrays(self):
        self.assert_as_anyn("compare a/model b/one.safetensors --json", [2, 7], 1)
        self.assert_as_anyn("compare a/deflated.npz b/deflated.npz --json", status=1)
        self.assert_as_anyn("compare a/stored.npz b/model --tol auto", status=1)

    def test_what_one_rank_reads(self):
        self.assert_as_anyn("compare a/table.csv b/table.csv --skip-lines 3", status=1)
        feed = (self.folder / "a/c.npy").read_bytes()
        self.assert_as_anyn("compare - b/c.npy", status=1, feed=feed)

    def test_hints(self):
        output = self.assert_as_anyn("compare a/raw.bin b/c.npy --dtype f32", status=1)
        self.assertIn("--shape", output)

    def test_pictures(self):
        for name in ["large_fortran.npy", "complex.npy", "picture.png"]:
            self.assert_draws_as_anyn(name)


class Primes(InputsTest):
    def test_counts(self):
        self.assertEqual(self.assert_as_anyn("primes count 1e8", RANK_COUNTS), "5761455\n")
        self.assert_as_anyn("primes count 2^64-1e5 2^64-1 --method sieve --json")
        self.assert_as_anyn("primes count 1e6 1e10 --method combinatorial")
        self.assert_as_anyn("primes count 2 3", [7])


class Usage(InputsTest):
    def test_help_is_printed_once(self):
        self.assert_as_anyn("compare --help")
        status, output, _ = self.on_ranks(2, ANYN_MPI, "--help")
        self.assertEqual((status, output.count("Usage: ")), (0, 1))

    def test_it_runs_without_a_launcher(self):
        self.assertEqual(self.finish([ANYN_MPI, "primes", "count", "100"]), (0, "25\n", ""))


if __name__ == "__main__":
    main()
