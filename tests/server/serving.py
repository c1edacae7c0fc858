"""Running the real server on loopback, and talking to it."""

import contextlib
import http.client
import json
import os
import socket
import subprocess
import time
import zlib
from pathlib import Path
from typing import NamedTuple

from images import png_chunk
from program import ANYN, DEVICE, PATIENCE, ProgramTest

# Centuries of work on either device, in little memory.
ENDLESS = "/api/primes/count?lo=1e12&hi=1e19&method=sieve"
BOUNDARY = "a-boundary-that-no-file-holds"
MULTIPART = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def form(*parts):
    """Each part is (field, file name or None, content)."""
    body = b""
    for field, name, content in parts:
        file = "" if name is None else f'; filename="{name}"'
        heading = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="{field}"{file}\r\n\r\n'
        body += heading.encode(errors="surrogateescape") + content + b"\r\n"
    return body + f"--{BOUNDARY}--\r\n".encode()


def black_png(side):
    """A small file of a huge picture. Its checksum is wrong, which shows only at its end."""
    header = side.to_bytes(4, "big") * 2 + bytes([8, 0, 0, 0, 0])
    packer = zlib.compressobj(wbits=-15)
    row = packer.compress(bytes(side + 1)) + packer.flush(zlib.Z_FULL_FLUSH)
    data = b"\x78\x9c" + row * side + packer.flush() + bytes(4)
    chunks = png_chunk(b"IHDR", header) + png_chunk(b"IDAT", data) + png_chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def wait_until(condition):
    """Gives the first true value."""
    start = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - start
        assert waited < PATIENCE / 5, "it never came about"
        time.sleep(min(0.01 + waited / 3, 0.25))
    return value


def answer_on(sock):
    response = http.client.HTTPResponse(sock)
    response.begin()
    return Answer(response.status, response.headers, response.read())


class Server:
    def __init__(self, folder, *options, program=(ANYN,), env=(), threads=1):
        self.temporary = folder / f"tmp-{id(self)}"
        self.temporary.mkdir()
        settings = {"TMPDIR": str(self.temporary), "ANYN_THREADS": str(threads)}
        self.process = subprocess.Popen(
            [*program, "serve", "--port", "0", "--device", DEVICE, *options],
            cwd=folder,
            env=os.environ | settings | dict(env),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.greeting = self.process.stdout.readline()
        assert self.greeting, self.process.communicate()
        self.port = int(self.greeting.split("/")[2].rpartition(":")[2])
        self.url = f"http://127.0.0.1:{self.port}"
        self.proc = Path(f"/proc/{self.process.pid}")

    def stop(self):
        """Its exit status, and what else it printed."""
        self.process.terminate()
        try:
            out, message = self.process.communicate(timeout=PATIENCE / 5)
        finally:
            self.process.kill()
        return self.process.returncode, out + message

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), PATIENCE)

    def ask(self, path, body=None, headers=(), method=None):
        client = http.client.HTTPConnection("127.0.0.1", self.port, PATIENCE)
        with contextlib.closing(client):
            client.request(method or ("GET" if body is None else "POST"), path, body, dict(headers))
            response = client.getresponse()
            return Answer(response.status, response.headers, response.read())

    def upload(self, path, *parts):
        return self.ask(path, form(*parts), MULTIPART)

    def begin(self, path, headers=(), body=b"", method="GET"):
        """A socket on which this much has been sent."""
        lines = [f"{name}: {value}" for name, value in dict(headers).items()]
        head = "\r\n".join([f"{method} {path} HTTP/1.1", "Host: localhost", *lines, "", ""])
        sock = self.connect()
        sock.sendall(head.encode() + body)
        return sock

    def jobs(self):
        return self.ask("/healthz").json["jobs"]

    def descriptors(self):
        """What each leads to."""
        targets = []
        for link in (self.proc / "fd").iterdir():
            with contextlib.suppress(OSError):
                targets.append(str(link.readlink()))
        return targets

    def open_files(self):
        return [target for target in self.descriptors() if str(self.temporary) in target]

    def files_left(self):
        """ThreadSanitizer leaves one of its own if a decoder is killed as it starts."""
        return [path for path in self.temporary.iterdir() if not path.match("tsan.rodata.*")]

    def stored_bytes(self):
        with contextlib.suppress(OSError):
            links = (self.proc / "fd").iterdir()
            return sum(link.stat().st_size for link in links if "anyn-" in str(link.readlink()))

    def children(self):
        found = []
        for pid in (int(entry.name) for entry in Path("/proc").glob("[0-9]*")):
            with contextlib.suppress(OSError):
                parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1]
                found += [pid] if int(parent) == self.process.pid else []
        return found

    def status(self, key):
        """A figure from /proc: a count, or KiB."""
        lines = (self.proc / "status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(f"{key}:"))


class ServerTest(ProgramTest):
    def serve(self, *options, **more):
        """It must end cleanly, which under a sanitizer also means with no finding."""
        server = Server(self.folder, *options, **more)
        self.addCleanup(lambda: self.assertEqual(server.files_left(), []))
        self.addCleanup(lambda: self.assertEqual(server.stop(), (0, "")))
        return server

    def closing(self, sock):
        self.addCleanup(sock.close)
        return sock

    def assert_refusal(self, answer, status, code, *phrases):
        self.assertEqual(answer.headers["Content-Type"], "application/json")
        self.assertEqual((answer.status, answer.json["code"]), (status, code), answer.body)
        for phrase in phrases:
            self.assertIn(phrase, answer.json["error"])

    def assert_works(self, server):
        self.assertEqual(server.ask("/api/primes/count?hi=100").json["count"], 25)
