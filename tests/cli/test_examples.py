"""The examples, built the way a user would: cc app.c -lanyn."""

import os
import subprocess

from program import BUILD, DEVICE, ROOT, SANITIZERS, ProgramTest, main

AS_IF_INSTALLED = os.environ | {
    "CPATH": str(ROOT / "include"),
    "LIBRARY_PATH": str(BUILD),
    "LD_RUN_PATH": str(BUILD),
}


class Examples(ProgramTest):
    def build(self, name):
        program = self.folder / name
        flags = [f"-fsanitize={SANITIZERS}"] if SANITIZERS else []
        command = ["cc", ROOT / "examples" / f"{name}.c", "-lanyn", "-o", program, *flags]
        subprocess.run(command, env=AS_IF_INSTALLED, check=True)
        return program

    def test_the_max_of_1_to_50(self):
        program = self.build({"cpu": "max", "gpu": "max_on_gpu"}[DEVICE])
        self.assertEqual(subprocess.check_output(program), b"50\n")

    def test_the_gpu_example_says_when_there_is_none(self):
        hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
        done = subprocess.run(self.build("max_on_gpu"), env=hidden, capture_output=True)
        self.assertEqual((done.returncode, done.stdout), (1, b""))
        self.assertIn(b"GPU", done.stderr)

    def test_the_demo(self):
        (got,) = self.stats(self.file(subprocess.check_output(self.build("sample_array"))))
        self.assert_holds(got, shape=[10, 1000, 1000], nan_count=1, sum=2_499_999.25)


if __name__ == "__main__":
    main()
