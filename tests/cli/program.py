"""Running the built program in a folder of its own, on the device under test."""

import contextlib
import fcntl
import json
import os
import pty
import select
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
SANITIZERS = os.environ.get("ANYN_SANITIZE", "")
SKIPPED = 77  # as ctest is told
PATIENCE = 300  # seconds

# Several workers, however many cores there are.
os.environ["ANYN_THREADS"] = "5"


class ProgramTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def file(self, content, name="data.npy"):
        (self.folder / name).write_bytes(content)
        return name

    def sparse_file(self, size, name="zeros.bin"):
        os.truncate(self.folder / self.file(b"", name), size)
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

    def stats(self, *args, **options):
        """The report's arrays."""
        report = json.loads(self.output("stats", *args, "--json", "--device", DEVICE, **options))
        self.assertEqual(report["device"], {"cpu": "cpu", "gpu": "gpu:0"}[DEVICE])
        self.assertEqual(report["skipped"], [])
        return report["arrays"]

    def assert_fails(self, process, *phrases, feed=None):
        """Status 2, no report, and one line that holds every phrase."""
        out, message = process.communicate(feed, PATIENCE)
        self.assertEqual(process.returncode, 2, message)
        self.assertFalse(out)
        self.assertRegex(message.decode(), r"\Aanyn: [^\x00-\x1f]*\n\Z")
        for phrase in phrases:
            self.assertIn(phrase, message.decode())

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
