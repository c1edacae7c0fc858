"""`anyn bench`: the form of its report. Its speeds are the machine's, and are not judged."""

import json
import unittest

from program import DEVICE, SANITIZERS, ProgramTest, main


class Bench(ProgramTest):
    def test_each_share_is_of_the_ceiling(self):
        text = self.output("bench", "--device", DEVICE, "--bytes", "3e6", "--json")
        (report,) = json.loads(text)["devices"]
        self.assertTrue(report["device"].startswith(DEVICE))
        self.assertEqual(report["bytes"], 2_999_296)
        self.assertGreater(report["prime_count_seconds"], 0)
        cases = {(result["operation"], result["dtype"]) for result in report["results"]}
        self.assertLessEqual({("max", "u8"), ("sum", "f64"), ("stats", "bf16")}, cases)
        for result in report["results"]:
            ratio = result["bytes_per_second"] / report["ceiling"]
            self.assertGreater(ratio, 0)
            self.assertAlmostEqual(result["share"] / ratio, 1, places=3)

    def test_text_is_a_table(self):
        lines = self.output("bench", "--device", DEVICE, "--bytes", "2^16").splitlines()
        self.assertRegex(lines[1], r"^  read ceiling  [\d,.]+ GB/s, over 65,536 bytes: .*cache")
        self.assertEqual(lines[2].split(), ["u8", "bf16", "f32", "f64"])
        self.assertRegex(lines[3], r"^  max( +[\d.]+%){4}$")
        self.assertRegex(lines[-1], r"^  primes    counted to 1e12 in [\d.]+ ms$")

    def test_too_few_bytes(self):
        for few in "0", "7":
            self.assert_fails(self.start("bench", "--device", DEVICE, "--bytes", few), "--bytes")

    @unittest.skipIf(SANITIZERS, "a sanitizer's allocator ends the program itself")
    def test_more_than_memory_holds(self):
        self.assert_fails(self.start("bench", "--device", DEVICE, "--bytes", "2^62"), "memory")


if __name__ == "__main__":
    main()
