"""anyn plan: its reports and its refusals, and with a GPU, its sweep."""

import json
import unittest

from program import DEVICE, PATIENCE, WITHOUT_GPUS, ProgramTest, devices, main


class PlanTest(ProgramTest):
    def plan(self, line, **options):
        process = self.start("plan", *line.split(), "--json", **options)
        out, message = process.communicate(None, PATIENCE)
        self.assertEqual(message, b"")
        report = json.loads(out)
        self.assertEqual(process.returncode, 0 if report["ok"] else 1)
        return report


class Plan(PlanTest):
    def test_findings(self):
        for line, errors, warnings in [
            ("2^20 --grid 4096 --block 256", "", ""),
            ("2^20+1 --grid 4096 --block 256", "not_covered", ""),
            ("2^20-1 --grid 4096 --block 256", "", "needs_bounds_check"),
            ("1e8 --grid 10000x100 --block 100", "", "partial_warp"),
            ("2^24 --grid 1x65536 --block 16x16", "grid_too_large", ""),
            ("2^7 --grid 1 --block 1x1x128", "block_too_large", ""),
            ("2^11 --block 2048", "block_too_large", ""),
            ("0 --grid 0 --block 256", "grid_empty", ""),
            ("9 --grid 0 --block 256", "grid_empty", ""),
            ("9 --block 0x0x0", "grid_empty", ""),
            ("2^31 --block 256 --index-bits 32", "", "old_grid_limit"),
            ("2^31+256 --block 256 --index-bits 32", "index_overflow", "old_grid_limit"),
            ("2^32 --grid 4096 --block 256 --grid-stride", "", "index_32_bits"),
            ("2^32 --grid 4096 --block 256 --grid-stride --index-bits 64", "", ""),
            ("1e8 --grid 1 --block 1024 --grid-stride", "", "low_occupancy"),
            ("1024 --grid 1 --block 1024", "", ""),
        ]:
            with self.subTest(line):
                findings = self.plan(f"{line} --arch sm_90a")["findings"]
                self.assertEqual(
                    [(finding["severity"], finding["code"]) for finding in findings],
                    [("error", code) for code in errors.split()]
                    + [("warning", code) for code in warnings.split()],
                )

    def test_plans(self):
        for line, grid, block, loop in [
            ("10!", 14175, [256, 1, 1], False),
            ("50,000 --block 32x32", 49, [32, 32, 1], False),
            ("0", 0, [256, 1, 1], False),
            ("2^24-256", 65535, [256, 1, 1], False),
            ("2^24", 32768, [512, 1, 1], False),
            ("2^24 --block 256", 8192, [256, 1, 1], True),
            ("2^31-1024 --grid-stride --index-bits 32", 4, [256, 1, 1], True),
            ("1e6 --grid-stride", 489, [256, 1, 1], True),
            ("1e6 --grid-stride --reduces", 96, [256, 1, 1], True),
            ("100 --grid-stride --index-bits 32", 1, [256, 1, 1], True),
            ("2^63-1", 65535, [256, 1, 1], True),
        ]:
            with self.subTest(line):
                report = self.plan(f"{line} --arch sm_20")
                self.assert_holds(report, ok=True, grid=[grid, 1, 1], block=block, grid_stride=loop)

    def test_advice_on_the_index(self):
        for line, code, phrase in [
            (
                "2^31-1e6 --grid 1e4 --block 250 --grid-stride",
                "index_overflow",
                "Use 4,000 blocks.",
            ),
            ("2^31-1024 --grid-stride", "low_occupancy", "with a uint64_t index"),
            ("2^31-1 --grid-stride", "index_overflow", "wider index will do for blocks this large"),
            ("2^31 --grid-stride", "index_overflow", "Only a wider index will do: use ANYN_FOR"),
            ("2^31 --block 1000", "index_overflow", "Use 8,388,608 blocks of 256"),
            ("2^32 --grid 4096x4096 --block 256", "index_overflow", "(uint64_t)blockIdx.y"),
            ("2^32 --grid 1 --block 256", "not_covered", "with a uint64_t index"),
        ]:
            with self.subTest(line):
                finding = self.plan(f"{line} --index-bits 32 --arch sm_90")["findings"][0]
                self.assertEqual(finding["code"], code)
                self.assertIn(phrase, finding["message"])

    def test_no_grid_is_planned_for_an_empty_block(self):
        self.assert_holds(self.plan("100 --block 5x0"), ok=False, grid=[1, 1, 1])

    def test_the_text(self):
        process = self.start("plan", "50000", "--grid=48", "--block=1024", "--arch=sm_90")
        self.assertEqual(
            process.communicate(None, PATIENCE)[0].decode(),
            "FAILS   48 blocks of 1,024 threads for 50,000 elements, one a thread\n"
            "  error not_covered\n"
            "    48 blocks of 1,024 cover 49,152 of 50,000 elements:"
            " the last 848 are never touched.\n"
            "    Use 49 blocks: (n + 1023) / 1024\n"
            "  limits of sm_90, taken to have 132 multiprocessors\n",
        )
        self.assertIn("launch nothing", self.output("plan", "0"))
        self.assertIn("the kernel must loop", self.output("plan", "2^50"))

    def test_it_says_what_it_assumed(self):
        self.assertRegex(self.plan("5", env=WITHOUT_GPUS)["limits"], "^sm_90.*assumed")

    def test_mistakes(self):
        for line, phrase in [
            ("", "plan needs N"),
            ("2^63", "'2^63' is out of the range"),
            ("-50", "'-50' is no option, and numbers here cannot be negative"),
            ("5 --grid 1", "--grid needs --block"),
            ("5 --block 1x1x1x1", "--block: '1x1x1x1' has more than"),
            ("5 --arch 90", "--arch: '90'"),
            ("5 --arch sm_0", "--arch: 'sm_0'"),
            ("5 --arch sm_90x", "--arch: 'sm_90x'"),
            ("5 --arch sm_13", "sm_13 is not among"),
            ("5 --index-bits 16", "--index-bits: '16'"),
            ("5 --sweep --device cpu", "needs a GPU"),
            ("5 --sweep", "no usable GPU"),
            ("5 --device gpu", "no usable GPU"),
        ]:
            with self.subTest(line):
                self.assert_fails(self.start("plan", *line.split(), env=WITHOUT_GPUS), phrase)


@unittest.skipUnless(DEVICE == "gpu", "these are for the run on a GPU")
class OnTheGpu(PlanTest):
    def test_the_limits_are_the_cards(self):
        self.assertIn(devices()["gpus"][0]["name"], self.plan("5")["limits"])
        old_code = self.plan("70000 --grid 70000 --block 1 --arch sm_20 --device gpu")
        self.assertEqual(old_code["findings"][0]["code"], "grid_too_large")

    def test_the_sweep_marks_the_plan(self):
        report = self.plan("10! --sweep")
        (planned,) = [row for row in report["sweep"] if row["planned"]]
        self.assert_holds(planned, blocks=report["grid"][0], threads=report["block"][0])
        self.assertEqual(self.output("plan", "10!", "--sweep").count("<- planned"), 1)

    def test_blocks_of_one_thread_lose(self):
        rows = self.plan("32768 --grid 32768 --block 1 --sweep")["sweep"]
        self.assert_holds(rows[-1], blocks=32768, threads=1, given=True)

    def test_a_sweep_needs_elements_that_fit(self):
        self.assert_fails(self.start("plan", "0", "--sweep"), "no elements")
        self.assert_fails(self.start("plan", "2^50", "--sweep"), "cannot allocate")


if __name__ == "__main__":
    main()
