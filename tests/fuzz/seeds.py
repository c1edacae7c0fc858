"""Usage: seeds.py FOLDER TARGET. Runs the tests of what a target fuzzes, and keeps their inputs.

It also writes FOLDER/words, a dictionary of the options and the values that the help names.
"""

import hashlib
import re
import shlex
import socket
import subprocess
import sys
import unittest
from pathlib import Path
from unittest import mock

from arrays import npy
from containers import safetensors
from program import ANYN, ProgramTest

MOST_BYTES = 4096
COMMANDS = ["stats", "compare", "find", "primes", "plan", "bench", "serve"]
MODULES = {
    "containers": ["test_bad_input", "test_containers", "test_axis", "test_histogram"],
    "images": ["test_images"],
    "tables": ["test_tables"],
    "options": [
        "test_usage",
        "test_plan",
        "test_compare",
        "test_find",
        "test_histogram",
        "test_compare_files",
    ],
    "requests": ["test_access", "test_api"],
}
FILES = {
    "1.safetensors": safetensors({"a": ("u8", [1, 2, 3]), "b": ("f64", [0.5, -2.0])}),
    "2.safetensors": safetensors({"c": ("i16", [-7, 9])}),
    "a": b"P6 4 3 255\n" + bytes(range(0, 252, 7)),
    "b": npy([i * 7.01 for i in range(36)], "f32", shape=(3, 4, 3)),
    "sample": b"P6 2 2 255\n" + bytes(range(12)),
}

folder, target = Path(sys.argv[1]), sys.argv[2]
start, send = ProgramTest.start, socket.socket.sendall
sent = {}


def keep(seed):
    if len(seed) <= MOST_BYTES:
        (folder / target / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


def line(words):
    return "\t".join(map(str, words)).encode(errors="surrogateescape") + b"\n"


def watch_start(test, *words, **options):
    if target == "options":
        keep(line(words))
    elif target != "requests" and len(words) > 1 and words[0] == "stats":
        path = test.folder / words[1]
        if path.is_file() and path.stat().st_size <= MOST_BYTES:
            keep(line(words[2:]) + path.read_bytes())
    return start(test, *words, **options)


def watch_send(sock, data):
    sent[sock] = (sent.get(sock, b"") + bytes(data))[: MOST_BYTES + 1]
    return send(sock, data)


def keep_refused(_, content, *phrases, options=""):
    keep(line(options.split()) + content)


def without_length(request):
    head, gap, body = request.partition(b"\r\n\r\n")
    lines = [text for text in head.split(b"\r\n") if not text.startswith(b"Content-Length")]
    return b"\r\n".join(lines) + gap + body


def with_pictures(request, *fields):
    head = f"POST {request} HTTP/1.1\r\nHost: localhost\r\n"
    head += "Content-Type: multipart/form-data; boundary=edge\r\n\r\n"
    part = '--edge\r\nContent-Disposition: form-data; name="{}"; filename="x"\r\n\r\n'
    parts = [part.format(field).encode() + FILES.get(field, FILES["a"]) for field in fields]
    return head.encode() + b"\r\n".join([*parts, b"--edge--\r\n"])


def learn_from_help():
    words = set()
    for command in COMMANDS:
        text = subprocess.check_output([ANYN, command, "--help"], text=True)
        for option, values in re.findall(r"^ +--([a-z-]+)(?: (\S+))?", text, re.MULTILINE):
            words |= {f"--{option}\\x09", f"&{option}=", *values.split("|")}
            if target == "options":
                keep(line([command, f"--{option}", *values.split("|")[:1]]))
        for example in re.findall(r"^ +anyn (.*)", text, re.MULTILINE) * (target == "options"):
            keep(line(shlex.split(example)))
    (folder / "words").write_text("".join(f'"{word}"\n' for word in sorted(words) if word))


(folder / target).mkdir(parents=True, exist_ok=True)
for name, content in FILES.items():
    (folder / name).write_bytes(content)
learn_from_help()
if target == "requests":  # the tests' pictures are too large to keep
    keep(with_pictures("/api/compare?diff", "a", "b"))
    keep(with_pictures("/api/find?format=png", "sample", "image"))
with (
    mock.patch.multiple(ProgramTest, start=watch_start, assert_refused=keep_refused),
    mock.patch.object(ProgramTest, "assert_refused_when_cut"),  # the fuzzer makes its own cuts
    mock.patch.object(socket.socket, "sendall", watch_send),
):
    unittest.defaultTestLoader.loadTestsFromNames(MODULES[target]).run(unittest.TestResult())
for request in sent.values():
    if len(request) <= MOST_BYTES:
        keep(without_length(request))
