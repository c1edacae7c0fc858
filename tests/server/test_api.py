"""The API gives what the command line does."""

import base64
import itertools
import json
import math
import os
import random
import re
import shlex
import subprocess
import sys
import urllib.parse
import zipfile
from concurrent.futures import ThreadPoolExecutor

import images
import schema
from arrays import figures, npy, npy_of_bytes, pack
from containers import npz, safetensors
from program import DEVICE, PATIENCE, REPORTED, main
from serving import BOUNDARY, MULTIPART, ServerTest, answer_on, form

NUMBERS = [1.5, -2.0, math.nan, 4.25, 0.0, 8.0]
ROWS = [[(7 * x + 31 * y + x * x * y) % 256 for x in range(24)] for y in range(6)]
MEMBERS = {
    "x.npy": npy(NUMBERS, "f64", [2, 3], ">", fortran=True),
    "z.npy": npy_of_bytes("<c8", [3], pack(NUMBERS, "f32")),
    "words.npy": npy_of_bytes("<U1", [1], b"a\0\0\0"),
    "notes.txt": b"hello",
    "none.npy": npy([]),
}
FILES = {
    "data.npy": npy(NUMBERS, shape=[2, 3]),
    "got.npy": npy([1.5, -2.0, math.nan, 4.5, 0.0, 8.000001], shape=[2, 3]),
    "ref.npy": npy(NUMBERS, "f64", [2, 3]),
    "wide.npy": npy([2**64 - 1, 2**64 - 59], "u64"),
    "keys.bin": pack([2, 9, 2**61 - 1], "u64"),
    "empty.bin": b"",
    "many.npz": npz(MEMBERS, zipfile.ZIP_DEFLATED),
    "other.npz": npz(MEMBERS | {"notes.txt": b"jello", "extra.npy": npy([1.0])}),
    "model.safetensors": safetensors({"w": ("f32", NUMBERS), "b": ("i8", [1, -2])}),
    "image.png": images.png(8, ROWS, colour=2),
    "changed.png": images.png(8, [ROWS[1], *ROWS[1:]], colour=2),
    "sample.png": images.png(3, [row[6:15] for row in ROWS[2:4]], colour=2),
    "deep.png": images.png(2, [[1, 60000]], colour=0, bits=16),
    "photo.jpg": images.jpeg([(10,), (200,)]),
    "scan.tif": images.tiff(images.tiff_page(2, 1, b"\1\2"), images.tiff_page(1, 1, b"\3")),
    "gray.pgm": b"P5 2 1 65535\n\1\2\3\4",
    "table.csv": b"title\nid,loss,kind\n1,0.5,cat\n2,0.25,dog\n",
    "table2.csv": b"title\nid,loss,kind\n1,0.5,cat\n2,0.75,cow\n",
    "labelled.csv": b"cat,1,2\n#dog,3,4\n",
    "cut.png": images.png(8, ROWS, colour=2)[:60],
    "cut.npz": npz(MEMBERS)[:-30],
}
FIELDS = {"stats": ["file"] * 9, "compare": ["a", "b"], "find": ["sample", "image"]}


def request_for(line):
    """The path and the uploads that stand for a command."""
    head, *options = line.split(" --")
    command, *operands = head.split()
    if command == "primes":
        command += "/" + operands.pop(0)
    is_range = command in ["primes/count", "primes/list"]
    names = FIELDS.get(command) or (["lo", "hi"][-len(operands) :] if is_range else ["n"] * 9)
    pairs = [*zip(names, operands, strict=False), *(o.partition(" ")[::2] for o in options)]
    parts = [(field, name, FILES[name]) for field, name in pairs if name in FILES]
    query = urllib.parse.urlencode([pair for pair in pairs if pair[1] not in FILES])
    return f"/api/{command}?{query}", parts


class Api(ServerTest):
    def setUp(self):
        super().setUp()
        for name, content in FILES.items():
            self.file(content, name)
        self.server = self.serve(threads=os.environ["ANYN_THREADS"])
        self.document = self.server.ask("/openapi.json").json

    def command(self, line, *more):
        """The CPU gives the same bits, and spares each process the start of a GPU."""
        device = DEVICE if re.match("plan|devices", line) else "cpu"
        process = self.start(*line.split(), "--device", device, *more)
        out, message = process.communicate(timeout=PATIENCE)
        return out if device == DEVICE else out.replace(b"cpu", b"gpu:0"), message

    def send(self, line, more=""):
        path, parts = request_for(line)
        return self.server.upload(path + more, *parts) if parts else self.server.ask(path + more)

    def assert_described(self, value, name):
        described = self.document["components"]["schemas"][name]
        self.assertEqual(schema.faults(self.document, described, value), [])

    def test_reports_are_the_commands_to_the_byte(self):
        readable = [name for name in FILES if not re.match(r"cut|table|labelled|.*\.bin", name)]
        lines = [
            *(f"stats {name} --histogram" for name in readable),
            "stats data.npy many.npz image.png --bins 3 --range -1:9",
            "stats many.npz --array z --array n*",
            "stats model.safetensors --array b",
            "stats image.png --axis 0,1",
            "stats keys.bin --dtype u32 --shape 2x2 --endian big --offset 8",
            "stats table.csv --skip-lines 1",
            "stats labelled.csv --header no --comments no --histogram",
            "compare got.npy ref.npy --tol auto --nan-differs",
            "compare data.npy wide.npy",
            "compare many.npz other.npz --bitwise",
            "compare many.npz ref.npy --array x",
            "compare image.png changed.png",
            "compare table.csv table2.csv --skip-lines 1 --atol 0.1",
            "compare keys.bin wide.npy --dtype a:u64 --offset a:8",
            "find sample.png image.png --top 3",
            "find sample.png changed.png --metric ncc --threshold 0.5 --top all",
            "find gray.pgm image.png --metric equal --threshold 100%",
            "primes count 10!",
            "primes count 2^32+1 2^32+1e6 --method sieve",
            "primes list 2^64-200 2^64-1",
            "primes list 1e6",
            "primes nth 1e7 --method combinatorial",
            "primes list 24 28",
            "primes test 4033 2^61-1",
            "primes test --file keys.bin --dtype u64",
            "primes test --file image.png",
            "plan 50,000 --grid 48 --block 1024 --arch sm_90",
            "plan 2^40 --grid-stride --index-bits 32",
            "devices",
        ]
        for line in lines:
            with self.subTest(line):
                answer = self.send(line)
                self.assertEqual(self.command(line, "--json"), (answer.body, b""))
                self.assertEqual(self.command(line), (self.send(line, "&format=text").body, b""))
                self.assertRegex(answer.headers["Server-Timing"], r"^job;dur=\d+\.\d{3}$")
                path, parts = request_for(line)
                operation = self.document["paths"][path.split("?")[0]]["post" if parts else "get"]
                self.assert_described(answer.json, operation["operationId"])

    def test_bad_input_gets_the_commands_message(self):
        for line in [
            "stats cut.png",
            "stats cut.npz",
            "stats empty.bin",
            "stats keys.bin",
            "stats table.csv",
            "stats many.npz --array nothing",
            "stats image.png --endian big",
            "compare data.npy cut.png",
            "primes count 10 1",
            "primes test 2^64",
            "plan 100 --grid 4",
        ]:
            with self.subTest(line):
                answer = self.send(line)
                self.assert_refusal(answer, 422, "bad_input")
                self.assert_described(answer.json, "Refusal")
                self.assertEqual(f"anyn: {answer.json['error']}\n", self.command(line)[1].decode())

    def test_a_picture_comes_within_the_report_or_alone(self):
        for line, option in [
            ("compare image.png changed.png", "diff"),
            ("find sample.png image.png", "mark"),
        ]:
            self.command(line, f"--{option}", "out.png")
            drawn = (self.folder / "out.png").read_bytes()
            url = self.send(line, f"&{option}").json[option]["file"]
            self.assertEqual(url, "data:image/png;base64," + base64.b64encode(drawn).decode())
            alone = self.send(line, "&format=png")
            self.assertEqual((alone.headers["Content-Type"], alone.body), ("image/png", drawn))
            self.assertIsNone(self.send(line, f"&{option}=false").json[option])

    def test_the_document_has_every_option_of_each_command(self):
        served = {}
        for path, methods in self.document["paths"].items():
            for operation in methods.values():
                resolved = [
                    schema.resolve(self.document, p) for p in operation.get("parameters", [])
                ]
                names = {p["name"] for p in resolved if p["in"] == "query"}
                if "format" in names:
                    served.setdefault(path.split("/")[2], set()).update(names)
        self.assertEqual(list(served), ["stats", "compare", "find", "primes", "plan", "devices"])
        for command, names in served.items():
            options = set(re.findall(r"^  --([\w-]+)", self.output(command, "--help"), re.M))
            self.assertEqual(
                names - {"format", "lo", "hi", "n"}, options - {"json", "help", "file"}
            )

    def test_every_reference_in_the_document_leads_somewhere(self):
        references = re.findall(r'"\$ref": "([^"]+)"', json.dumps(self.document))
        self.assertGreater(len(references), 50)
        for reference in references:
            self.assertTrue(schema.resolve(self.document, {"$ref": reference}))
        self.assert_described(self.server.ask("/healthz").json, "Health")

    def test_the_documents_curl_lines_work(self):
        lines = re.findall(r'"    (curl [^"]+)"', json.dumps(self.document))
        self.assertEqual(len(lines), 10)
        for line in lines:
            words = [*shlex.split(line), "--silent", "--fail", "--noproxy", "*"]
            self.assertTrue(json.loads(subprocess.check_output(words, cwd=self.folder)))

    def test_a_bare_body_is_the_file(self):
        content = FILES["data.npy"]
        for body in [content, iter([content[:7], content[7:]])]:
            array = self.server.ask("/api/stats", body).json["arrays"][0]
            self.assert_holds(array, file="upload", **figures(NUMBERS))

    def test_a_form_may_hold_parameters(self):
        parts = [("dtype", None, b"u8"), ("file", "x", b"\1\2"), ("histogram", None, b"")]
        array = self.server.upload("/api/stats", *parts).json["arrays"][0]
        self.assertEqual((array["sum"], sum(array["histogram"]["counts"])), (3, 2))

    def test_a_form_survives_any_division_and_any_content(self):
        rng = random.Random(1)
        pieces = [b"\r", b"\n", b"-", b"\r\n--", b"\r\n--" + BOUNDARY[:-1].encode(), b"\0" * 50]
        for size in [0, 1, 3, 40, 40, 40, 30000]:
            contents = [b"\xff" + b"".join(rng.choices(pieces, k=size)), b"\xfe\r", b""]
            body = form(*(("file", "same", content) for content in contents))
            cuts = sorted({0, len(body), *rng.choices(range(len(body)), k=60)})
            chunks = (body[start:end] for start, end in itertools.pairwise(cuts))
            arrays = self.server.ask("/api/stats?dtype=u8", chunks, MULTIPART).json["arrays"]
            self.assertEqual([a["file"] for a in arrays], ["same", "same (2)", "same (3)"])
            got = [(a["count"], a["sum"]) for a in arrays]
            self.assertEqual(got, [(len(content), sum(content)) for content in contents])

    def test_an_empty_part_is_not_taken_for_the_start_of_the_next(self):
        contents = [b"", b"", b"\1" * 60, b"", b"\2"]
        body = form(*(("file", "same", content) for content in contents))
        for cut in range(1, len(body), 3):
            answer = self.server.ask("/api/stats?dtype=u8", [body[:cut], body[cut:]], MULTIPART)
            self.assertEqual([a["sum"] for a in answer.json["arrays"]], list(map(sum, contents)))

    def test_bad_requests_say_what_is_wrong(self):
        file = ("file", "x", FILES["data.npy"])
        with_charset = {"Content-Type": MULTIPART["Content-Type"] + "; charset=utf-8"}
        for answer, phrase in [
            (self.server.ask("/api/primes/count"), "`hi` is missing"),
            (self.server.ask("/api/primes/count?hi=1&hi=2"), "twice"),
            (self.server.ask("/api/primes/count?hi=2^32+1"), "%2B"),
            (self.server.ask("/api/primes/count?hi=1%000"), "NUL"),
            (self.server.ask("/api/primes/count?hi=1&bins=2"), "no parameter 'bins'"),
            (self.server.ask("/api/plan?n=1&grid-stride=maybe"), "true or false"),
            (self.server.ask("/api/plan?n=1&format=png"), "no picture"),
            (self.server.ask("/api/plan?n=1&device=tpu"), "--device: 'tpu'"),
            (self.server.ask("/api/plan?n=1", b"x", method="GET"), "no body"),
            (self.server.upload("/api/stats?dtype=f33", file), "--dtype: 'f33'"),
            (self.server.upload("/api/compare", file), "only as `a` and `b`"),
            (self.server.upload("/api/compare", ("a", "x", b"1")), "`b` is missing"),
            (self.server.upload("/api/stats", ("array", None, bytes(5000))), "too long"),
            (self.server.ask("/api/stats", form(file)[:-40], MULTIPART), "cut short"),
            (self.server.ask("/api/stats", b"x", {"Content-Type": "multipart/form-data"}), "bound"),
            (self.server.ask("/api/stats", form(file), with_charset), "must come last"),
        ]:
            with self.subTest(phrase):
                self.assert_refusal(answer, 400, "bad_request", phrase)
        self.assert_refusal(self.server.ask("/api/nothing"), 404, "not_found")
        self.assert_refusal(self.server.ask("/api/devices?device=gpu:99"), 422, "no_gpu")
        wrong = self.server.ask("/api/stats")
        self.assert_refusal(wrong, 405, "wrong_method")
        self.assertEqual(wrong.headers["Allow"], "POST")

    def test_encoded_bytes_are_not_taken_for_the_data(self):
        server, path = self.server, "/api/stats?dtype=u8&endian=little"
        plain = form(("file", "x", b"AAAA"))

        def sent_as(coding):
            heading = f"\r\nContent-Transfer-Encoding: {coding}\r\n\r\n"
            return server.ask(path, plain.replace(b"\r\n\r\n", heading.encode()), MULTIPART)

        self.assertEqual(sent_as("Binary").json["arrays"][0]["count"], 4)
        for answer, coding in [
            (sent_as("base64"), "base64"),
            (server.ask(path, b"AAAA", {"Content-Encoding": "gzip"}), "gzip"),
            (server.ask(path, b"0\r\n\r\n", {"Transfer-Encoding": "gzip, chunked"}), "gzip"),
        ]:
            self.assert_refusal(answer, 400, "bad_request", coding)

    def test_lines_that_curl_has_joined_are_not_taken_for_one_number(self):
        def sent_by(option):
            words = "curl", "--silent", "--noproxy", "*", option, f"@{name}"
            url = f"{self.server.url}/api/stats"
            return json.loads(subprocess.check_output([*words, url], cwd=self.folder))

        name = self.file(b"1\n2\n3", "column.txt")
        self.assertIn("curl -d", sent_by("-d")["error"])
        self.assertEqual(sent_by("--data-binary")["arrays"][0]["sum"], 6)

    def test_a_connection_serves_request_after_request(self):
        sock = self.closing(self.server.connect())
        for hi, count in [(10, 4), ("x", None), (100, 25)]:
            sock.sendall(
                f"GET /api/primes/count?hi={hi} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
            )
            self.assertEqual(answer_on(sock).json.get("count"), count)

    def test_concurrent_requests_each_get_their_own_answer(self):
        counts = {10**5: 9592, 10**6: 78498, 3628800: 258689, 10**7: 664579, 10**8: 5761455}

        def use(seed):
            rng = random.Random(seed)
            values = [rng.uniform(-1, 1) for _ in range(rng.randrange(1, 3000))]
            changed = [value + (rng.random() < 0.1) for value in values]
            packed = npz({"x.npy": npy(values, "f64")}, zipfile.ZIP_DEFLATED)
            report = self.server.upload("/api/stats", ("file", "x", packed)).json
            self.assert_holds(report["arrays"][0] | report, device=REPORTED, **figures(values))
            sides = ("a", "x", npy(changed, "f64")), ("b", "x", packed)
            report = self.server.upload("/api/compare", *sides).json
            differing = sum(a != b for a, b in zip(values, changed, strict=True))
            self.assert_holds(report["arrays"][0] | report, device=REPORTED, mismatches=differing)
            hi, count = rng.choice(list(counts.items()))
            report = self.server.ask(f"/api/primes/count?hi={hi}").json
            self.assert_holds(report, device=REPORTED, count=count)
            pixels = [rng.randrange(256) for _ in range(40 * 30)]
            x, y = rng.randrange(32), rng.randrange(22)
            patch = [pixels[40 * (y + row) + x + column] for row in range(8) for column in range(8)]
            sample, image = npy(patch, "u8", [8, 8]), npy(pixels, "u8", [30, 40])
            found = self.server.upload("/api/find", ("sample", "s", sample), ("image", "i", image))
            self.assert_holds(found.json["matches"][0] | found.json, device=REPORTED, x=x, y=y)

        with ThreadPoolExecutor(16) as pool:
            list(pool.map(use, range(160 if DEVICE == "gpu" else 48)))
        gpus = [{"device": REPORTED, "error": None}] if DEVICE == "gpu" else []
        self.assert_holds(self.server.ask("/healthz").json, ok=True, gpus=gpus)


if __name__ == "__main__":
    if DEVICE == "gpu":  # the others do not depend on the device
        sys.argv += ["-k", "to_the_byte", "-k", "concurrent"]
    main()
