"""Whatever byte of a file is wrong, the end is a report or one message. Sanitizers see the rest."""

import random
import zipfile

from arrays import npy
from containers import npz, safetensors
from images import jpeg, png, tiff, tiff_page
from program import PATIENCE, ProgramTest, main

TRIALS = 40  # a format


class Damage(ProgramTest):
    def test_wrong_bytes(self):
        choose = random.Random(1)
        for good in [
            npz({"x.npy": npy([1, 2]), "y.npy": npy([3])}, zipfile.ZIP_DEFLATED),
            safetensors({"x": ("f32", [1, 2]), "y": ("u8", [3])}),
            png(2, [[1, 0]], 3, PLTE=bytes(6), tRNS=b"\1"),
            jpeg([(1, 2, 3), (200, 100, 50)]),
            tiff(tiff_page(3, 2, bytes(12), channels=2, extra=1, orientation=6, planar=1)),
            b"P6 2 1 255\n123456",
            b"Pf 1 2 -1\n12345678",
            b',x,"y z"\n# note\na,1.5,2\nb,,3\n',
        ]:
            self.output("stats", self.file(good))
            for _ in range(TRIALS):
                bad = bytearray(good)
                bad[choose.randrange(len(bad))] ^= 1 << choose.randrange(8)
                with self.subTest(bytes(bad)):
                    process = self.start("stats", self.file(bad))
                    _, message = process.communicate(timeout=PATIENCE)
                    self.assertIn((process.returncode, message.count(b"\n")), [(0, 0), (2, 1)])


if __name__ == "__main__":
    main()
