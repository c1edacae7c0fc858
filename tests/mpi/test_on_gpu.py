"""Two ranks that share a GPU, or have one each."""

from inputs import InputsTest
from program import BUILD, main


class OnGpu(InputsTest):
    def test_the_library_on_device_memory(self):
        done = self.on_ranks(2, BUILD / "tests/mpi_collectives", "gpu")
        self.assertEqual(done, (0, "1 2 ", ""))

    def test_stats(self):
        files = "a/c.npy a/complex.npy a/deflated.npz a/model a/picture.png a/table.csv"
        self.assertIn('"gpu:0"', self.assert_as_anyn(f"stats {files} --histogram --json", [2]))

    def test_lines(self):
        self.assert_as_anyn("stats a/wide.npy --axis 0,2 --json", [2])

    def test_compare(self):
        self.assert_draws_as_anyn("large_fortran.npy", 2)

    def test_count(self):
        self.assert_as_anyn("primes count 1e12 --json", [2])


if __name__ == "__main__":
    main()
