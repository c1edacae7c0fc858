"""Arrays past 32-bit counts and far larger than the memory allowed."""

import json
import math
import os
import resource
import subprocess
import zipfile
from functools import partial

from arrays import npy_of_bytes
from containers import entry, safetensors, with_json_header
from program import DEVICE, PATIENCE, SANITIZERS, ProgramTest, main, skip_all

COUNT = 2**32 + 1


def cap_memory(limit=512 << 20):
    """Thread stacks count towards this limit. A CUDA context alone needs more."""
    if DEVICE == "cpu":
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))


class Large(ProgramTest):
    def setUp(self):
        super().setUp()
        self.name = self.sparse_file(COUNT - 1)
        with (self.folder / self.name).open("ab") as file:
            file.write(b"\7")

    def assert_figures(self, name, **options):
        many_cores = os.environ | {"ANYN_THREADS": "256"}
        (got,) = self.stats(name, "--dtype", "u8", preexec_fn=cap_memory, env=many_cores, **options)
        self.assert_holds(got, shape=[COUNT], count=COUNT, max=7, argmax=COUNT - 1, sum=7)

    def test_a_file(self):
        """One test for both commands, since most of the time goes on caching the file."""
        self.assert_figures(self.name)
        zeros = ["head", "-c", str(COUNT), "/dev/zero"]
        with subprocess.Popen(zeros, stdout=subprocess.PIPE) as head:
            got = self.compared(self.name, "-", "--dtype=u8", "--diff=d.png", stdin=head.stdout)
        self.assert_holds(got, count=COUNT, mismatches=1, region=[[COUNT - 1, COUNT - 1]])

    def test_a_pipe(self):
        with subprocess.Popen(["cat", self.folder / self.name], stdout=subprocess.PIPE) as cat:
            self.assert_figures("-", stdin=cat.stdout)

    def compared(self, *args, **options):
        """The one pair of a comparison that fails, made in 64 MB."""
        options |= {"env": os.environ | {"ANYN_THREADS": "256"}}
        args = "compare", *args, "--json", "--device", DEVICE
        process = self.start(*args, preexec_fn=lambda: cap_memory(64_000_000), **options)
        out, message = process.communicate(timeout=PATIENCE)
        self.assertEqual((process.returncode, message), (1, b""))
        return json.loads(out)["arrays"][0]

    def test_a_comparison_across_orders_through_a_pipe(self):
        shape = [3, 40_000, 1_000]
        header = npy_of_bytes("|u1", shape, b"", fortran=True)
        self.sparse_file(len(header) + math.prod(shape), "f.npy", header + b"\0\7")
        header = npy_of_bytes("|u1", shape, b"")
        self.sparse_file(len(header) + math.prod(shape), "c.npy", header)
        with subprocess.Popen(["cat", self.folder / "f.npy"], stdout=subprocess.PIPE) as cat:
            got = self.compared("-", "c.npy", "--diff=d.png", stdin=cat.stdout)
        self.assert_holds(got, mismatches=1, region=[[1, 1], [0, 0], [0, 0]])

    def test_json_on_many_arrays(self):
        """However little memory there is, the report is whole or the status is 2."""
        name = self.file(safetensors({f"t{i}": ("f32", [i]) for i in range(5000)}))
        for command in ["compare", name, name], ["stats", name]:
            args = *command, "--json", "--device", DEVICE
            want = self.output(*args, preexec_fn=lambda: cap_memory(64_000_000))
            self.assertEqual(len(json.loads(want)["arrays"]), 5000)
            for megabytes in range(2, 30, 3):
                process = self.start(*args, preexec_fn=partial(cap_memory, megabytes << 20))
                out = process.communicate(timeout=PATIENCE)[0].decode()
                self.assertEqual(process.returncode, 0 if out == want else 2, megabytes)

    def test_a_header_takes_memory_in_proportion(self):
        header = {f"t{i}": entry("U8", [1], i, i + 1) for i in range(50_000)}
        name = self.file(with_json_header(header, bytes(50_000)))
        (got,) = self.stats(name, "--array=t7", preexec_fn=lambda: cap_memory(64_000_000))
        self.assertEqual(got["name"], "t7")

    def test_a_deflated_member_through_a_pipe(self):
        zeros = bytes(2**24)
        path = self.folder / "large.npz"
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open("x.npy", "w") as member,
        ):
            member.write(npy_of_bytes("|u1", [40 * len(zeros) + 1], b""))
            member.writelines([zeros] * 40 + [b"\7"])
        (got,) = self.stats("-", feed=path.read_bytes(), preexec_fn=cap_memory)
        self.assert_holds(got, max=7, argmax=40 * len(zeros))


if __name__ == "__main__":
    if SANITIZERS:
        skip_all("a sanitizer's shadow memory does not fit under the cap")
    main()
