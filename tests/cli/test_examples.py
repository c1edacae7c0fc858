"""The examples, built the way a user would: cc app.c -lanyn."""

import os
import subprocess

from program import AS_IF_INSTALLED, DEVICE, ROOT, SANITIZERS, WITHOUT_GPUS, ProgramTest, main


class Examples(ProgramTest):
    def build(self, name):
        program = self.folder / name
        flags = [f"-fsanitize={SANITIZERS}"] if SANITIZERS else []
        command = ["cc", ROOT / "examples" / f"{name}.c", "-lanyn", "-o", program, *flags]
        subprocess.run(command, env=os.environ | AS_IF_INSTALLED, check=True)
        return program

    def test_the_max_of_1_to_50(self):
        program = self.build({"cpu": "max", "gpu": "max_on_gpu"}[DEVICE])
        self.assertEqual(subprocess.check_output(program), b"50\n")

    def test_the_gpu_example_says_when_there_is_none(self):
        done = subprocess.run(self.build("max_on_gpu"), env=WITHOUT_GPUS, capture_output=True)
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        self.assertIn(b"GPU", done.stderr)

    def run_on_the_device(self, name):
        environment = WITHOUT_GPUS if DEVICE == "cpu" else None
        return subprocess.check_output(self.build(name), env=environment).decode()

    def test_saxpy(self):
        want = f"all 67108864 results lie between 5 and 5, on the {DEVICE.upper()}\n"
        self.assertEqual(self.run_on_the_device("saxpy"), want)

    def test_compare(self):
        want = "99.996% match; off by up to 40, in rows 120 to 123\n"
        self.assertEqual(self.run_on_the_device("compare"), want)

    def test_find(self):
        want = "at (40, 30): ssd 0, 100% equal\nat (500, 300): ssd 100, 99.5% equal\n"
        self.assertEqual(self.run_on_the_device("find"), want)

    def test_primes(self):
        want = "261081 of Euler's numbers are prime, but 38197 of as many in a row\n"
        self.assertEqual(self.run_on_the_device("primes"), want)

    def test_the_tour(self):
        tour = self.run_on_the_device("tour")
        self.assertIn(DEVICE.upper(), tour.splitlines()[0])
        self.assertRegex(tour, r"argmax .* 16777215 .* [\d.]+ us\n")
        self.assertRegex(tour, r"sum .* 140737479966720 ")
        self.assertRegex(tour, r"axpy .* 50331644 ")
        self.assertRegex(tour, r"compare .* before 51 ")
        self.assertRegex(tour, r"primes +1077871 ")
        self.assertLessEqual(len(tour.splitlines()), 24)

    def test_the_demo(self):
        (got,) = self.stats(self.file(subprocess.check_output(self.build("sample_array"))))
        self.assert_holds(got, shape=[10, 1000, 1000], nan_count=1, sum=2_499_999.25)


if __name__ == "__main__":
    main()
