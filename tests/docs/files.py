"""The files that the manual's examples name."""

import math
import random
import subprocess
from statistics import NormalDist

from arrays import npy, pack
from containers import entry, index, safetensors, with_json_header
from images import png
from program import BUILD


def result_and_reference():
    shape = [10, 100, 100]
    reference = [(64 + i % 61) / 128 for i in range(math.prod(shape))]
    got = [value + 2**-24 * (i % 3 == 0) for i, value in enumerate(reference)]
    for row in range(92, 100):
        for column in range(92, 100):
            got[30_000 + 100 * row + column] += 0.25
    got[80_507] = math.nan
    return {"got.npy": npy(got, shape=shape), "ref.npy": npy(reference, shape=shape)}


def checkpoint(**tensors):
    """Each is (dtype, shape, values), and zeros follow the values."""
    header, data = {}, b""
    for name, (dtype, shape, values) in tensors.items():
        start = len(data)
        data += pack(values + [0] * (math.prod(shape) - len(values)), dtype)
        header[name] = entry(dtype.upper(), shape, start, len(data))
    return with_json_header(header, data)


def two_checkpoints():
    new = checkpoint(
        head=("f32", [64, 10], []),
        w1=("f32", [64, 64], [0] * 320 + [0.75, 0.5, 0.25]),
        w2=("f16", [64, 64], [0.1]),
        norm=("f32", [64], []),
        bias=("f32", [10], []),
    )
    old = checkpoint(
        head=("f32", [10, 64], []),
        w1=("f32", [64, 64], []),
        w2=("f32", [64, 64], [0.1]),
        norm=("f32", [64], []),
        scale=("f32", [1], []),
    )
    return {"new.safetensors": new, "old.safetensors": old}


def button_and_screen():
    noise = random.Random(1)
    button = [bytearray(noise.randbytes(16)) for _ in range(12)]
    screen = [bytearray(320) for _ in range(200)]
    for x, y in (40, 30), (304, 188), (150, 100):
        for row, pixels in enumerate(button):
            screen[y + row][x : x + 16] = pixels
    for x in 150, 151, 152:
        screen[100][x] ^= 1
    return {"button.png": png(16, button, colour=0), "screen.png": png(320, screen, colour=0)}


def write_files(folder):
    weights = [NormalDist(0, 0.02).inv_cdf((i + 0.5) / 100_000) for i in range(100_000)]
    files = {
        "build/sample.npy": subprocess.check_output(BUILD / "examples" / "sample_array"),
        "data.npy": npy([1, -2, math.nan, 3000, 4, math.nan], shape=[2, 3]),
        "weights.npy": npy(weights),
        "keys.bin": pack(range(1_000_000), "u64"),
        "results.csv": b"run,step,loss\na,100,2.5\nb,200,\nc,1200,0.75\n",
        "saved.csv": b"Sales in May\nshop,sold\nnorth,1\nsouth,2\nTotal,3\n",
        "clean.csv": b"shop,sold\nnorth,1\nsouth,2\n",
        "model/part-1.safetensors": safetensors({"head.weight": ("f32", [1, 2, 3])}),
        "model/model.safetensors.index.json": index({"head.weight": "part-1.safetensors"}),
    }
    files |= result_and_reference() | two_checkpoints() | button_and_screen()
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
