"""Running the built program in a folder of its own, on the device under test."""

import contextlib
import fcntl
import json
import os
import pty
import select
import signal
import struct
import subprocess
import sys
import tempfile
import termios
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ANYN_BUILD", ROOT / "build")).resolve()
ANYN = BUILD / "anyn"
DEVICE = os.environ.get("ANYN_TEST_DEVICE", "cpu")
REPORTED = {"cpu": "cpu", "gpu": "gpu:0"}[DEVICE]
SANITIZERS = os.environ.get("ANYN_SANITIZE", "")
SKIPPED = 77  # as ctest is told
PATIENCE = 300  # seconds

# The environment in which `cc app.c -lanyn` finds this build.
AS_IF_INSTALLED = {
    "CPATH": str(ROOT / "include"),
    "LIBRARY_PATH": str(BUILD),
    "LD_RUN_PATH": str(BUILD),
}

# Several workers, however many cores there are.
os.environ["ANYN_THREADS"] = "5"
WITHOUT_GPUS = os.environ | {"CUDA_VISIBLE_DEVICES": ""}


class ProgramTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def file(self, content, name="data.npy"):
        (self.folder / name).write_bytes(content)
        return name

    def sparse_file(self, size, name="zeros.bin", start=b""):
        os.truncate(self.folder / self.file(start, name), size)
        return name

    def start(self, *args, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        process = subprocess.Popen([ANYN, *args], cwd=self.folder, **pipes | options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start_on_terminal(self, *args, columns=80, kind="xterm"):
        """The process, and a descriptor from which to read what it shows."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        process = self.start(*args, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": kind})
        os.close(theirs)
        return process, ours

    def output(self, *args, feed=None, **options):
        process = self.start(*args, **options)
        out, message = process.communicate(feed, PATIENCE)
        self.assertEqual((process.returncode, message), (0, b""))
        return out.decode()

    def report(self, *args, **options):
        report = json.loads(self.output("stats", *args, "--json", "--device", DEVICE, **options))
        self.assertEqual(report["device"], REPORTED)
        return report

    def stats(self, *args, **options):
        """The arrays of a report that skips none."""
        report = self.report(*args, **options)
        self.assertEqual(report["skipped"], [])
        return report["arrays"]

    def read(self, content, options=""):
        """The report on a file, which must be the same through a pipe."""
        piped = self.report("-", *options.split(), feed=content)
        name = self.file(content)
        for array in piped["arrays"] + piped["skipped"]:
            array["file"] = name
        self.assertEqual(self.report(name, *options.split()), piped)
        return piped

    def names(self, content, options=""):
        return [array["name"] for array in self.read(content, options)["arrays"]]

    def assert_fails(self, process, *phrases, feed=None):
        """Status 2, no report, and one line that holds every phrase."""
        out, message = process.communicate(feed, PATIENCE)
        self.assertEqual(process.returncode, 2, message)
        self.assertFalse(out)
        self.assertRegex(message.decode(), r"\Aanyn: [^\x00-\x1f]*\n\Z")
        for phrase in phrases:
            self.assertIn(phrase, message.decode())

    def assert_refused(self, content, *phrases, options=""):
        """Both as a file and through a pipe."""
        name = self.file(content)
        with self.subTest(content=content[:100], options=options):
            self.assert_fails(self.start("stats", name, *options.split()), name, *phrases)
            process = self.start("stats", "-", *options.split())
            self.assert_fails(process, "standard input", *phrases, feed=content)

    def assert_refused_when_cut(self, content, signature_bytes, *phrases):
        for length in range(signature_bytes, len(content)):
            self.assert_refused(content[:length], *phrases)

    def assert_notices_shrinking(self, *options):
        name = self.sparse_file(2**38)
        process, terminal = self.start_on_terminal("stats", name, "--dtype", "u8", *options)
        self.assertIn(b"%", os.read(terminal, 10))  # the progress bar, so reading has begun
        os.truncate(self.folder / name, 1000)
        self.assertIn(f"anyn: {name}: shrank".encode(), all_shown_on(terminal))
        self.assertEqual(process.wait(PATIENCE), 2)

    def assert_ctrl_c_erases_the_bar(self, *args):
        """And that nothing but the bar was shown."""
        inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, inherited)
        process, terminal = self.start_on_terminal(*args)
        self.assertTrue(select.select([terminal], [], [], PATIENCE)[0])
        process.send_signal(signal.SIGINT)
        self.assertRegex(all_shown_on(terminal), rb"\A\r +\d+% \[#* +\][^\n]*\r\x1b\[K\Z")
        self.assertEqual(process.wait(PATIENCE), -signal.SIGINT)

    def assert_holds(self, got, **want):
        """By repr, which tells 1 from 1.0 and 0.0 from -0.0."""
        self.assertEqual(repr({key: got[key] for key in want}), repr(want))


def all_shown_on(terminal):
    shown = b""
    with contextlib.suppress(OSError):  # how a terminal says that the other side has closed
        while select.select([terminal], [], [], PATIENCE)[0] and (more := os.read(terminal, 4096)):
            shown += more
    return shown


def devices():
    return json.loads(subprocess.check_output([ANYN, "devices", "--json"]))


def skip_all(why):
    print("SKIPPED:", why)
    sys.exit(SKIPPED)


def main():
    if DEVICE == "gpu" and (why := devices()["why_no_gpu"]):
        if os.environ.get("ANYN_REQUIRE_GPU") == "1":
            sys.exit(f"FAILED: {why}")
        skip_all(why)
    unittest.main(verbosity=2)
