"""Usage: seeds.py FOLDER TARGET. Runs the tests of what a target fuzzes, and keeps their inputs."""

import hashlib
import socket
import sys
import unittest
from pathlib import Path
from unittest import mock

from arrays import npy
from containers import safetensors
from program import ProgramTest

MOST_BYTES = 4096
MODULES = {
    "containers": ["test_bad_input", "test_containers", "test_axis", "test_histogram"],
    "images": ["test_images"],
    "tables": ["test_tables"],
    "options": ["test_usage", "test_plan", "test_compare", "test_find", "test_histogram"],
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


(folder / target).mkdir(parents=True, exist_ok=True)
for name, content in FILES.items():
    (folder / name).write_bytes(content)
with (
    mock.patch.multiple(ProgramTest, start=watch_start, assert_refused=keep_refused),
    mock.patch.object(ProgramTest, "assert_refused_when_cut"),  # the fuzzer makes its own cuts
    mock.patch.object(socket.socket, "sendall", watch_send),
):
    unittest.defaultTestLoader.loadTestsFromNames(MODULES[target]).run(unittest.TestResult())
for request in sent.values():
    if len(request) <= MOST_BYTES:
        keep(without_length(request))
