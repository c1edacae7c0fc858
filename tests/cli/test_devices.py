"""`anyn devices`, and asking for a GPU that is not there."""

import json
import os
import unittest

from arrays import npy
from program import DEVICE, WITHOUT_GPUS, ProgramTest, devices, main


class Devices(ProgramTest):
    def test_the_cpu(self):
        settings = os.environ | {"ANYN_ISA": "baseline", "ANYN_THREADS": "3"}
        text = self.output("devices", "--device", "cpu", env=settings)
        self.assertEqual(text, "cpu     baseline, 3 threads\n")
        report = json.loads(self.output("devices", "--json", env=settings))
        self.assertEqual(report["cpu"], {"instruction_set": "baseline", "threads": 3})

    def test_no_gpu_is_explained(self):
        report = json.loads(self.output("devices", "--json", env=WITHOUT_GPUS))
        self.assertEqual(report["gpus"], [])
        why = report["why_no_gpu"]
        self.assertIn("GPU", why)
        self.assertIn(why, self.output("devices", env=WITHOUT_GPUS))
        one, empty = self.file(npy([1])), self.file(npy([]), "0")
        for args in ["devices"], ["stats", one], ["stats", empty], ["compare", empty, one]:
            self.assert_fails(self.start(*args, "--device", "gpu", env=WITHOUT_GPUS), why)

    def test_files_go_to_the_cpu_unless_told(self):
        report = json.loads(self.output("stats", self.file(npy([1])), "--json"))
        self.assertEqual(report["device"], "cpu")

    @unittest.skipUnless(DEVICE == "gpu", "this is the run on the CPU")
    def test_a_gpu(self):
        gpu = devices()["gpus"][0]
        self.assert_holds(gpu, device="gpu:0", warp_size=32, max_threads_per_block=1024)
        self.assert_holds(gpu, max_block=[1024, 1024, 64], max_grid=[2**31 - 1, 65535, 65535])
        text = self.output("devices", "--device", "gpu")
        self.assertEqual(text.splitlines()[0], f"gpu:0   {gpu['name']}")
        self.assertIn("2,147,483,647 x 65,535 x 65,535 blocks", text)

    @unittest.skipUnless(DEVICE == "gpu", "this is the run on the CPU")
    def test_a_gpu_past_the_last(self):
        absent = f"gpu:{len(devices()['gpus'])}"
        self.assert_fails(self.start("stats", self.file(npy([])), "--device", absent), absent)


if __name__ == "__main__":
    main()
