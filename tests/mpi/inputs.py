"""Files of every kind that ranks divide in a different way, each as a and as b."""

import functools
import math
import random
import zipfile

from arrays import npy, npy_of_bytes, pack
from containers import index, npz, safetensors
from images import png
from program import ANYN, DEVICE
from ranks import ANYN_MPI, RanksTest

SHAPE = [37, 41, 53]
LARGE_SHAPE = [1100, 1001]  # several tiles


def values(rng, count, spoiled):
    """Few different ones, so that ties cross ranks; and the same but for a few if `spoiled`."""
    numbers = rng.choices([-3.5, -0.0, 0.0, 2**-30, 0.375, 7.25, 1e4], k=count)
    for change in [math.nan, math.inf, 7.5, 7.5, -4.0, 1e4]:
        place = rng.randrange(max(count, 1))
        if spoiled and count:
            numbers[place] = change
    return numbers


@functools.cache
def files_of(side):
    rng = random.Random(1)

    def some(count):
        return values(rng, count, side == "a")

    count = math.prod(SHAPE)
    tensors = {f"layer.{i}": ("f32", some(size)) for i, size in enumerate([9, 0, 30000, 1] * 5)}
    members = {f"{name}.npy": npy(content, dtype) for name, (dtype, content) in tensors.items()}
    words = {"words.npy": npy_of_bytes("|S3", [2], b"one" + side.encode() * 3)}
    shards = [dict(list(tensors.items())[i::2]) for i in range(2)]
    rows = [[rng.randrange(200) + (side == "a" and x == y) for x in range(90)] for y in range(20)]
    large = bytearray(rng.randbytes(2 * math.prod(LARGE_SHAPE)))
    for place in rng.sample(range(0, len(large), 2), 50):
        large[place] ^= side == "a"
    return {
        "c.npy": npy(some(count), "f32", SHAPE),
        "fortran.npy": npy(some(count), "f64", SHAPE, ">", fortran=True),
        "complex.npy": npy_of_bytes("<c8", SHAPE, pack(some(2 * count), "f32"), fortran=True),
        "large_c.npy": npy_of_bytes("<i2", LARGE_SHAPE, large),
        "large_fortran.npy": npy_of_bytes("<i2", LARGE_SHAPE, large, fortran=True),
        "wide.npy": npy_of_bytes("<i2", [7, 2, 78650], large),
        "two.npy": npy(some(2), "f16"),
        "scalar.npy": npy([3 + (side == "a")], "i64", []),
        "empty.npy": npy([], "u8", [0, 4]),
        "ids.npy": npy([2**60 + 3 * i for i in range(50)], "i64"),
        "raw.bin": pack(some(count), "f32"),
        "stored.npz": npz(members | words),
        "deflated.npz": npz(
            words | members | {"f.npy": npy_of_bytes("<i2", [600, 400], large[:480000], True)},
            zipfile.ZIP_DEFLATED,
        ),
        "one.safetensors": safetensors(tensors | {f"only in {side}": ("u8", [1])}),
        "model/0.safetensors": safetensors(shards[0]),
        "model/1.safetensors": safetensors(shards[1]),
        "model/model.safetensors.index.json": index(
            {name: f"{i}.safetensors" for i, shard in enumerate(shards) for name in shard}
        ),
        "picture.png": png(30, rows, colour=2),
        "table.csv": "".join(
            [
                "name,x,layer.0\n",
                *(f"{side}{i},{row[3]},{row[0]}.5\n" for i, row in enumerate(rows)),
            ]
        ).encode(),
    }


class InputsTest(RanksTest):
    """Its folder has a/ and b/."""

    def setUp(self):
        super().setUp()
        for side in "ab":
            (self.folder / side / "model").mkdir(parents=True)
            for name, content in files_of(side).items():
                self.file(content, f"{side}/{name}")

    def assert_draws_as_anyn(self, name, ranks=3):
        args = "compare", f"a/{name}", f"b/{name}", "--diff", "diff.png", "--device", DEVICE
        picture = self.folder / "diff.png"
        want = self.finish([ANYN, *args]), picture.read_bytes()
        picture.unlink()
        self.assertEqual((self.on_ranks(ranks, ANYN_MPI, *args), picture.read_bytes()), want)
