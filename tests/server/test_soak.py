"""Good, malformed and abandoned requests together leave the server as they found it."""

import contextlib
import http.client
import os
import random
import shlex
import socket
import zipfile
from concurrent.futures import ThreadPoolExecutor

import images
from arrays import npy
from containers import npz, safetensors
from program import ANYN, SANITIZERS, main
from serving import ENDLESS, MULTIPART, ServerTest, answer_on, form, wait_until

PROGRAM = shlex.split(os.environ.get("ANYN_SERVER", "")) or [ANYN]
ROUNDS = int(os.environ.get("ANYN_SOAK_ROUNDS", "4"))
REQUESTS = 250  # in a round
VALUES = list(range(200))
FILES = [
    npy(VALUES, "i32"),
    npz({"x.npy": npy(VALUES, "i16")}, zipfile.ZIP_DEFLATED),
    safetensors({"x": ("u8", VALUES)}),
    images.png(200, [VALUES], colour=0),
    "\n".join(map(str, VALUES)).encode(),
]


def damaged(rng, content):
    content = bytearray(content)
    for _ in range(rng.randrange(1, 6)):
        content[rng.randrange(len(content))] = rng.randrange(256)
    return bytes(content)


class Soak(ServerTest):
    def good(self, server, rng):
        file = rng.choice(FILES)
        answer = server.upload("/api/stats?histogram", ("file", "x", file))
        self.assertEqual(answer.json["arrays"][0]["sum"], sum(VALUES))

    def good_pair(self, server, rng):
        file = rng.choice(FILES)
        self.assertTrue(
            server.upload("/api/compare", ("a", "x", file), ("b", "x", file)).json["same"]
        )

    def good_without_files(self, server, rng):
        paths = ["/", "/healthz", "/api/devices", "/api/plan?n=10!", "/api/primes/list?hi=4e5"]
        self.assertEqual(server.ask(rng.choice([*paths, "/openapi.json"])).status, 200)
        self.assert_works(server)

    def damaged_file(self, server, rng):
        answer = server.ask("/api/stats", damaged(rng, rng.choice(FILES)))
        self.assertIn(answer.json.get("code"), [None, "bad_input", "decoded_limit"])

    def damaged_form(self, server, rng):
        body = damaged(rng, form(("dtype", None, b"u8"), ("file", "x", b"\1"), ("file", "", b"")))
        self.assertIn(server.ask("/api/stats", body, MULTIPART).status, [200, 400, 422])

    def damaged_head(self, server, rng):
        head = b"POST /api/stats?bins=2 HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n1\n"
        with server.connect() as sock, contextlib.suppress(OSError, http.client.HTTPException):
            sock.sendall(damaged(rng, head))
            sock.shutdown(socket.SHUT_WR)
            answer_on(sock)

    def too_large(self, server, rng):
        body = rng.choice([bytes, lambda size: iter([bytes(size)])])(300000)
        self.assert_refusal(server.ask("/api/stats", body), 413, "upload_limit")

    def abandoned_upload(self, server, rng):
        body = form(("file", "x", rng.choice(FILES)))
        sent = body[: rng.choice([rng.randrange(len(body)), len(body)])]
        server.begin("/api/stats", MULTIPART | {"Content-Length": len(body)}, sent, "POST").close()

    def abandoned_job(self, server, rng, path="/api/primes/list?hi=4e5"):
        with server.begin(path, {"Anyn-Job": 1}):
            self.assertIn(server.ask("/api/jobs/1").status, [200, 404])

    def abandoned_endless_job(self, server, rng):
        self.abandoned_job(server, rng, ENDLESS)

    def test_soak(self):
        server = self.serve(
            "--max-upload", "200,000", "--max-decoded", "1e7", program=PROGRAM, threads=2
        )
        kinds = [self.good, self.good_pair, self.good_without_files, self.too_large]
        kinds += [self.damaged_file, self.damaged_form, self.damaged_head]
        kinds += [self.abandoned_upload, self.abandoned_job]

        def use(seed):
            kinds[seed % len(kinds)](server, random.Random(seed))

        descriptors, threads = len(server.descriptors()), server.status("Threads")
        sizes = []
        with ThreadPoolExecutor(8) as pool:
            for number in range(ROUNDS):
                sizes.append(server.status("VmRSS"))
                # After the last weighing: malloc keeps an erratic share of such a job's memory.
                if number == ROUNDS - 1:
                    kinds.append(self.abandoned_endless_job)
                list(pool.map(use, range(number * REQUESTS, (number + 1) * REQUESTS)))
                wait_until(lambda: len(server.descriptors()) <= descriptors)
                wait_until(lambda: server.status("Threads") <= threads)
                self.assertEqual((server.children(), server.open_files()), ([], []))
        print("KiB before each round:", sizes)
        self.assertEqual(server.jobs(), {"running": 0, "queued": 0})
        if not SANITIZERS:  # which hold on to freed memory, and find any leak at the end
            self.assertLess(sizes[-1] - sizes[(ROUNDS + 1) // 3], 8192)


if __name__ == "__main__":
    main()
