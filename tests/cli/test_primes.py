"""`anyn primes`: its reports, its refusals, and how it stops."""

import json
import os
import re
import resource
import signal
import zipfile
from pathlib import Path

from arrays import npy, pack
from containers import npz
from program import DEVICE, PATIENCE, REPORTED, SANITIZERS, WITHOUT_GPUS, ProgramTest, main

ENDLESS = "1e18"


def is_prime(n):
    """Miller and Rabin's test, with bases that leave no doubt below 2^64."""
    bases = 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37
    if n < 2 or any(n % base == 0 for base in bases):
        return n in bases
    twos = (n - 1 & 1 - n).bit_length() - 1
    return all(
        pow(base, n >> twos, n) == 1
        or any(pow(base, n >> twos << r, n) == n - 1 for r in range(twos))
        for base in bases
    )


def primes_in(lo, hi):
    return list(filter(is_prime, range(lo, hi + 1)))


class PrimesTest(ProgramTest):
    def text(self, line, **options):
        return self.output("primes", *line.split(), "--device", DEVICE, **options)

    def answer(self, line, **options):
        report = json.loads(self.text(f"{line} --json", **options))
        self.assertEqual(report.pop("device"), REPORTED)
        return report

    def begin(self, line, **options):
        return self.start("primes", *line.split(), "--device", DEVICE, **options)


class Ranges(PrimesTest):
    def test_counts(self):
        self.assertEqual(self.text("count 10!"), "258689\n")
        self.assertEqual(self.answer("count 7 17,144"), {"count": 1972})
        self.assertEqual(self.answer("count 2^64-1e6 2^64-1"), {"count": 22475})

    def test_each_method(self):
        for method in "auto", "sieve", "combinatorial":
            self.assertEqual(self.text(f"count 125 1e7 --method {method}"), "664549\n")
            self.assertEqual(self.text(f"nth 1e6 --method {method}"), "15485863\n")

    def test_what_no_sieve_could_reach(self):
        self.assertEqual(self.answer("count 1e13"), {"count": 346065536839})
        self.assertEqual(self.answer("nth 1e11"), {"count": 10**11, "prime": 2760727302517})

    def test_lists_where_the_numbers_grow_a_digit(self):
        ranges = [(0, 120_000), (2**64 - 21_000, 2**64 - 1)]
        for lo, hi in ranges + [(10**k - 300, 10**k + 300) for k in (7, 8, 12, 16, 19)]:
            want = primes_in(lo, hi)
            self.assertEqual(self.text(f"list {lo} {hi}"), "".join(f"{p}\n" for p in want))
        self.assertEqual(self.answer(f"list {lo} {hi}"), {"primes": want, "count": len(want)})

    def test_a_long_list_is_the_same_as_text_and_as_json(self):
        primes = self.answer("list 1e7")["primes"]
        self.assertEqual((len(primes), sum(primes)), (664_579, 3_203_324_994_356))
        self.assertEqual(list(map(int, self.text("list 1e7").splitlines())), sorted(primes))

    def test_an_empty_list(self):
        self.assertEqual(self.text("list 24 28"), "")
        self.assertEqual(self.answer("list 24 28"), {"primes": [], "count": 0})


class Tests(PrimesTest):
    def test_typed_numbers(self):
        want = "      1 is not prime\n     97 is prime\n1194649 is not prime\n"
        self.assertEqual(self.text("test 1 97 1093^2"), want)
        numbers = [4033, 2**64 - 59, 2007193456621]
        want = {"count": 1, "numbers": numbers, "is_prime": [0, 1, 0]}
        self.assertEqual(self.answer("test 4033 2^64-59 2,007,193,456,621"), want)

    def test_a_file(self):
        name = self.file(npy([-7, 7, 2, 1, -2, 32749], "i16", [2, 3], order=">", fortran=True))
        self.assertEqual(
            self.text(f"test --file {name}"), f"{name}   3 of 6 are prime   on {REPORTED}\n"
        )
        arrays = [{"name": None, "dtype": "i16", "shape": [2, 3], "count": 3}]
        want = {"count": 3, "tested": 6, "arrays": arrays, "skipped": []}
        self.assertEqual(self.answer(f"test --file {name}"), want)

    def test_many_chunks_from_a_file_and_from_a_pipe(self):
        content = pack(range(2_000_000), "u32")
        from_file = self.answer(f"test --file {self.file(content, 'raw.bin')} --dtype u32")
        self.assert_holds(from_file, count=148_933, tested=2_000_000)
        self.assertEqual(self.answer("test --file - --dtype u32", feed=content), from_file)

    def test_an_archive_with_an_empty_array(self):
        members = {"none.npy": npy([], "u8"), "wide.npy": npy([2**64 - 59, 2**64 - 1, 5], "u64")}
        report = self.answer(f"test --file {self.file(npz(members, zipfile.ZIP_DEFLATED))}")
        counts = {array["name"]: array["count"] for array in report["arrays"]}
        self.assertEqual(counts, {"none": 0, "wide": 2})

    def test_a_table_has_a_line_for_each_column(self):
        name = self.file(b"who,n,m,weight\nann,7,8,1.5\nbo,11,13,2.5\n", "data.csv")
        self.assert_fails(self.begin(f"test --file {name}"), name, "weight", "f64", "--array")
        lines = self.text(f"test --file {name} --array who --array [nm]").splitlines()
        self.assertEqual(lines[0], f"{name}   3 of 4 are prime   on {REPORTED}")
        self.assertRegex(lines[2], r"^  who +skipped: text")
        rows = [line.split() for line in lines[3:]]
        self.assertEqual(rows, [["n", "i64", "[2]", "2"], ["m", "i64", "[2]", "1"]])
        self.assert_fails(self.begin(f"test --file {name} --array who"), name, "no integers")

    def test_files_that_cannot_be_tested(self):
        for content, options, phrase in [
            (npy([2, 3], "f32"), "", "f32, and only integers"),
            (npy([True], "bool"), "", "bool, and only integers"),
            (npy([2, 3], "u32")[:-1], "", "cut short"),
            (npy([2, 3], "u32"), "--array n", "no name"),
        ]:
            process = self.begin(f"test --file - {options}")
            self.assert_fails(process, "standard input", phrase, feed=content)
        self.assert_fails(self.begin("test --file absent.npy"), "absent.npy", "No such file")


class Usage(PrimesTest):
    def test_mistakes(self):
        for line, phrase in [
            ("", "needs count|list"),
            ("100", "'100' is not one of count, list, nth and test"),
            ("count", "[LO] HI"),
            ("list 1 2 3", "[LO] HI"),
            ("list 1e3 10 --json", "starts at '1e3', which is after its end at '10'"),
            ("count 2^64", "'2^64' is out of the range"),
            ("count 1.5 7", "'1.5'"),
            ("count 9 --method guess", "'guess' is not one of auto, sieve and combinatorial"),
            ("list 9 --method sieve", "--method goes only with count and nth"),
            ("nth 1 2", "one number"),
            ("nth 0", "the first prime, 2, is number 1"),
            ("nth 1e18", "past 2^64"),
            ("test", "needs N... or --file"),
            ("test 7 seven", "'seven' is not a number"),
            ("test 7 --file a", "not both"),
            ("count 7 --file a", "--file goes only with test"),
            ("test 7 --dtype u8", "only with test --file"),
        ]:
            with self.subTest(line):
                self.assert_fails(self.begin(line), phrase)

    def small_jobs(self):
        name = self.file(npy([7], "u8"))
        return ["count", "10!"], ["list", "100"], ["test", "7"], ["test", "--file", name]

    def test_a_gpu_that_is_absent(self):
        for job in self.small_jobs():
            self.assert_fails(
                self.start("primes", *job, "--device", "gpu", env=WITHOUT_GPUS), "GPU"
            )

    def test_small_jobs_do_not_even_load_the_driver(self):
        def loads_driver(*args):
            process = self.start("primes", *args, env=os.environ | {"LD_DEBUG": "libs"})
            _, loaders_log = process.communicate(None, PATIENCE)
            self.assertEqual(process.returncode, 0)
            return bool(re.search(rb"calling init: \S*libcuda", loaders_log))

        for job in self.small_jobs():
            self.assertFalse(loads_driver(*job), job)
        self.assertEqual(loads_driver("count", "10!", "--device", DEVICE), DEVICE == "gpu")

    def test_output_that_cannot_be_written(self):
        with Path("/dev/full").open("wb") as full:
            for line in "count 100", "list 100", f"list {ENDLESS}", "list 24 28 --json":
                self.assert_fails(self.begin(line, stdout=full), "standard output", "No space")


def ignore_broken_pipes():
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)


def limit_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (2**28, 2**28))


def heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Stopping(PrimesTest):
    def assert_ends_by(self, process, number):
        self.assertEqual(process.wait(PATIENCE), -number)
        self.assertEqual(process.stderr.read(), b"")

    def test_a_reader_that_leaves_ends_an_endless_list_quietly(self):
        can_limit = DEVICE == "cpu" and not SANITIZERS
        for prepare in ignore_broken_pipes, limit_memory if can_limit else None:
            process = self.begin("list 2^64-1", preexec_fn=prepare)
            self.assertEqual(process.stdout.read(11), b"2\n3\n5\n7\n11\n")
            self.assertEqual(len(process.stdout.read(2**25)), 2**25)
            process.stdout.close()
            self.assert_ends_by(process, signal.SIGPIPE)

    def test_an_interrupted_list_ends_with_a_whole_prime(self):
        for number in signal.SIGINT, signal.SIGTERM:
            process = self.begin(f"list 1e12 {ENDLESS}", preexec_fn=heed_ctrl_c)
            start = process.stdout.read(2**20)
            process.send_signal(number)
            *_, last, after = (start + process.stdout.read()).split(b"\n")
            self.assertEqual((len(last), is_prime(int(last)), after), (13, True, b""))
            self.assert_ends_by(process, number)

    def test_ctrl_c_ends_a_wait_for_input(self):
        process = self.begin("test --file - --dtype u8", preexec_fn=heed_ctrl_c)
        process.stdin.write(bytes(2**22))  # more than a pipe holds, so it is at work
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        self.assert_ends_by(process, signal.SIGINT)

    def test_ctrl_c_erases_the_bar(self):
        self.assert_ctrl_c_erases_the_bar(
            "primes", "count", "1e15", "--method", "sieve", "--device", DEVICE
        )


if __name__ == "__main__":
    main()
