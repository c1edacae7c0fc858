"""Each allocation and each driver call fails in turn. trial.h says what must then hold."""

import os
import subprocess
import zipfile

from arrays import npy
from containers import index, npz, safetensors
from images import jpeg, png, tiff, tiff_page
from program import BUILD, ProgramTest, devices, main

PROGRAM = BUILD / "tests/fail_in_turn"
HAS_CUDA = "without CUDA" not in (devices()["why_no_gpu"] or "")

# It counts leaks itself, and its allocator would hide from ASan which blocks are the loader's.
os.environ |= {"ASAN_OPTIONS": "detect_leaks=0", "ANYN_THREADS": "1"}

FILES = {
    "c.npy": npy(range(12), shape=(3, 4)),
    "fortran.npy": npy(range(12), shape=(3, 4), fortran=True),
    "integers.npy": npy([2, 9, 11], "u32"),
    "pair.npz": npz({"x.npy": npy([1, 2]), "y.npy": npy([3])}, zipfile.ZIP_DEFLATED),
    "model.safetensors": safetensors({"x": ("f32", [1, 3])}),
    "model.index.json": index({"x": "model.safetensors"}),
    "a.png": png(2, [[1, 0], [0, 1]], 3, PLTE=bytes(range(6))),
    "a.jpg": jpeg([(1, 2, 3), (200, 100, 50)]),
    "a.tif": tiff(tiff_page(3, 2, bytes(12), channels=2, extra=1, orientation=6, planar=1)),
    "a.ppm": b"P6 3 2 255\n" + bytes(range(18)),
    "a.csv": b'x,"y z"\n1.5,a\n,b\n',
    "b.csv": 'x;"y z"\n1,5;a\n2,5;c\n'.encode("utf-16"),
    "r.txt": b'"x" "y"\n"1" 5 6\n#note\n',
    "raw.bin": bytes(range(12)),
}
BAD_FILES = {
    "totals.csv": b"name,x\na,1\nTotal,1\n",
    "mixed.csv": b"x,y\n1,2\n3,n/a\n",
    "rounded.csv": b"9007199254740993\nNA\n",
    "short.npz": FILES["pair.npz"][:-9],
    "short.png": FILES["a.png"][:-20],
}
ON_EITHER_DEVICE = [
    "stats c.npy --histogram",
    "stats fortran.npy --axis 0",
    "compare c.npy fortran.npy --diff diff.png",
    "find a.png a.ppm --top 2 --mark marks.png",
    "primes count 1e6",
    "primes list 100",
    "primes test 7 9",
    "primes test --file integers.npy",
    "plan 50000 --grid 48 --block 1024",
    "devices",
]
ON_THE_CPU = [
    *(f"{command} --json" for command in ON_EITHER_DEVICE),
    *(f"stats {name}" for name in FILES if not name.endswith((".npy", ".bin"))),
    "stats raw.bin --dtype u16 --shape 2x3 --bins 2 --range 0:1e4",
    "compare pair.npz model.safetensors",
    "compare a.csv b.csv",
    "primes nth 1e6",
    "bench --bytes 1024",
]
ON_THE_GPU = ["plan 1000 --block 256 --sweep", "bench --bytes 1024 --json"]

# Each is a target, and the files to upload by their fields' names.
REQUESTS = [
    ("/api/stats?histogram", {"file": "c.npy"}),
    ("/api/primes/list?hi=100", {}),
    ("/healthz", {}),
]
REQUESTS_OF_THE_CPU = [
    ("/api/compare?format=png", {"a": "c.npy", "b": "fortran.npy"}),
    ("/api/find", {"sample": "a.png", "image": "a.ppm"}),
    ("/api/stats?format=text", {"file": "pair.npz"}),
    ("/api/primes/test", {"file": "integers.npy"}),
    ("/api/primes/test?n=7&n=9", {}),
    ("/api/primes/count?hi=100", {}),
    ("/api/plan?n=1000", {}),
    ("/openapi.json", {}),
    ("/", {}),
]


def request(target, uploads):
    head = f"{'POST' if uploads else 'GET'} {target} HTTP/1.1\r\nHost: localhost\r\n"
    body = b""
    for field, name in uploads.items():
        disposition = f'Content-Disposition: form-data; name="{field}"; filename="{name}"'
        body += f"--edge\r\n{disposition}\r\n\r\n".encode() + FILES[name] + b"\r\n"
    if uploads:
        head += "Content-Type: multipart/form-data; boundary=edge\r\n"
        body += b"--edge--\r\n"
    return f"{head}Connection: close\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


class Failures(ProgramTest):
    def fail_in_turn(self, line):
        """Returns how many steps there were."""
        with self.subTest(line):
            done = subprocess.run(
                [PROGRAM, *line.split()],
                cwd=self.folder,
                capture_output=True,
                text=True,
                check=False,
            )
            self.assertEqual(done.returncode, 0, done.stderr)
            return int(done.stdout)
        return 0

    def test_the_library(self):
        lines = subprocess.check_output([PROGRAM], text=True).splitlines()
        for line in lines:
            if line.endswith("cpu host"):  # which may well allocate nothing
                self.fail_in_turn(line)
            elif HAS_CUDA:
                self.assertNotEqual(self.fail_in_turn(line), 0, line)

    def test_the_commands(self):
        for name, content in (FILES | BAD_FILES).items():
            self.file(content, name)
        lines = [f"anyn {command} --device cpu" for command in ON_EITHER_DEVICE + ON_THE_CPU]
        lines += [f"refused stats {name}" for name in BAD_FILES]
        lines += [
            f"anyn {command} --device gpu" for command in ON_EITHER_DEVICE + ON_THE_GPU
        ] * HAS_CUDA
        self.assertGreater(sum(map(self.fail_in_turn, lines)), 1000)

    def test_the_server(self):
        for device in ["cpu"] + ["gpu"] * HAS_CUDA:
            self.fail_in_turn(f"serve {device}")
            for target, uploads in REQUESTS + REQUESTS_OF_THE_CPU * (device == "cpu"):
                with self.subTest(target):
                    self.file(request(target, uploads), "request")
                    self.assertNotEqual(self.fail_in_turn(f"serve {device} request"), 0)


if __name__ == "__main__":
    main()
