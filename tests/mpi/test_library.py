"""libanyn_mpi, through its C test and its example."""

import math

from program import BUILD, main
from ranks import RanksTest


class Library(RanksTest):
    def test_collectives(self):
        self.assertEqual(self.on_ranks(7, BUILD / "tests/mpi_collectives"), (0, "1 2 3 7 ", ""))

    def test_the_example(self):
        exact = math.fsum((-1) ** (k + 1) / k for k in range(1, 10**6 + 1))
        outputs = {self.on_ranks(n, BUILD / "examples/sum_over_mpi")[1] for n in [1, 2]}
        self.assertEqual({output.split(",")[0] for output in outputs}, {f"exactly {exact:.17g}"})
        self.assertEqual(len(outputs), 2, "MPI_SUM should have drifted")


if __name__ == "__main__":
    main()
