"""Each rank reads only its share, and what they exchange does not grow with it."""

from program import main
from ranks import RanksTest

RANKS = 3
MEGABYTE = 10**6

# Open MPI's own count of what each rank sends to each other.
MONITORING = {
    "OMPI_MCA_pml": "ob1,monitoring",
    "OMPI_MCA_pml_monitoring_enable": "1",
    "OMPI_MCA_pml_monitoring_enable_output": "3",
    "OMPI_MCA_pml_monitoring_filename": "sent",
}


class Sharing(RanksTest):
    def measure(self, words):
        """The megabytes that each rank reads, and the bytes that they all send."""
        tell = "grep rchar /proc/$$/io"
        status, output, _ = self.in_shells(RANKS, f"{words} > /dev/null", after=tell, **MONITORING)
        self.assertEqual(status, 0)
        read = [int(line.split()[1]) / MEGABYTE for line in output.splitlines()]
        lines = [
            line for path in self.folder.glob("sent.*") for line in path.read_text().split("\n")
        ]
        return read, sum(int(line.split()[3]) for line in lines if line.startswith("E\t"))

    def assert_shared(self, words, passes):
        self.sparse_file(3000, "small")
        self.sparse_file(60 * MEGABYTE, "large")
        overheads, sent_for_small = self.measure(words.format("small") + " --dtype f32")
        reads, sent_for_large = self.measure(words.format("large") + " --dtype f32")
        self.assertEqual(len(reads), RANKS)
        for read in reads:
            self.assertAlmostEqual(read - overheads[0], passes * 60 / RANKS, delta=2)
        self.assertEqual(sent_for_large, sent_for_small)
        self.assertGreater(sent_for_large, 2048)

    def test_stats(self):
        self.assert_shared("stats {} --histogram", passes=2)

    def test_compare(self):
        self.assert_shared("compare {0} {0}", passes=2)

    def test_images_are_dealt(self):
        header = b"P5 4000 5000 255\n"
        self.sparse_file(len(header) + 20 * MEGABYTE, "x.pgm", header)
        reads, _ = self.measure("stats x.pgm x.pgm x.pgm")
        self.assertEqual([read // 20 for read in reads], [1] * RANKS)


if __name__ == "__main__":
    main()
