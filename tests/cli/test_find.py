"""`anyn find`: what it reads, how it brings two files together, and what it reports."""

import json
import random
import zipfile

from arrays import in_fortran_order, npy, npy_of_bytes, pack
from containers import npz
from images import jpeg, jpeg_segment, packed, png, rows_of, tiff, tiff_page
from program import DEVICE, PATIENCE, REPORTED, ProgramTest, main

COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}


def noise(channels, levels=256, lowest=0):
    """30 x 20 pixels."""
    draw = random.Random(levels).randrange
    return [
        [[lowest + draw(levels) for _ in range(channels)] for _ in range(30)] for _ in range(20)
    ]


def cut(pixels, change=list):
    """The 5 x 4 from (21, 9)."""
    return [[change(pixel) for pixel in row[21:26]] for row in pixels[9:13]]


def changed(pixels, change):
    return [[change(pixel) for pixel in row] for row in pixels]


def values_of(pixels):
    return [value for row in pixels for pixel in row for value in pixel]


def as_png(pixels, bits=8):
    rows = [values_of([row]) for row in pixels]
    return png(len(pixels[0]), rows, COLOUR_TYPES[len(pixels[0][0])], bits)


def as_npy(pixels, dtype="u8", fortran=False, **options):
    channels = len(pixels[0][0])
    shape = [len(pixels), len(pixels[0])] + [channels] * (channels > 1)
    values = in_fortran_order(values_of(pixels), shape) if fortran else values_of(pixels)
    return npy(values, dtype, shape, fortran=fortran, **options)


def as_csv(pixels):
    return "".join(",".join(map(str, values_of([row]))) + "\n" for row in pixels).encode()


def luma(pixel):
    return [(19595 * pixel[0] + 38470 * pixel[1] + 7471 * pixel[2] + 2**15) >> 16]


class Find(ProgramTest):
    def begin(self, sample, image, options=""):
        names = self.file(sample, "sample"), self.file(image, "image")
        return self.start("find", *names, "--device", DEVICE, *options.split())

    def text(self, sample, image, options="", status=0):
        process = self.begin(sample, image, options)
        out, message = process.communicate(timeout=PATIENCE)
        self.assertEqual((process.returncode, message), (status, b""))
        return out.decode()

    def find(self, sample, image, options="", status=0):
        return json.loads(self.text(sample, image, options + " --json", status))

    def assert_exact(self, sample, image, *phrases, options="", at=(21, 9)):
        """With a note for each phrase, and no others."""
        report = self.find(sample, image, options)
        (match,) = report["matches"]
        self.assertEqual((match["x"], match["y"], match["score"]), (*at, 0))
        self.assertEqual(match["percent_equal"], 100)
        self.assertEqual(len(report["notes"]), len(phrases), report["notes"])
        for note, phrase in zip(report["notes"], phrases, strict=True):
            self.assertIn(phrase, note)

    def test_the_report(self):
        image = noise(3)
        for y, row in enumerate(cut(image)):
            image[y][:5] = row
        image[0][0][1] ^= 64
        files = as_png(cut(image)), as_png(image)
        self.assertEqual(
            self.text(*files, "--top all --threshold 5e3"),
            f"FOUND   5 x 4 in 30 x 20   rule: lowest ssd, at most 5,000   on {REPORTED}\n"
            "  x   y  ssd    equal pixels\n"
            "  21  9  0      20 of 20 (100%)\n"
            "  0   0  4,096  19 of 20 (95%)\n",
        )
        self.assertEqual(
            self.find(*files, "--top 9 --metric equal --threshold 95%"),
            {
                **{"device": REPORTED, "metric": "equal", "threshold": 19, "pixels": 20},
                "notes": [],
                "mark": None,
                "sample": {"file": "sample", "width": 5, "height": 4},
                "image": {"file": "image", "width": 30, "height": 20},
                "matches": [
                    {"x": 21, "y": 9, "score": 20, "equal_pixels": 20, "percent_equal": 100},
                    {"x": 0, "y": 0, "score": 19, "equal_pixels": 19, "percent_equal": 95},
                ],
            },
        )
        for options in "equal --threshold 95.01%", "ncc --threshold 1", "sad --threshold 63":
            self.assertEqual(len(self.find(*files, "--top 9 --metric " + options)["matches"]), 1)

    def test_nothing_found(self):
        files = as_png([[[7]] * 3] * 3), as_png(noise(1))
        self.assertRegex(self.text(*files, "--threshold 0", 1), r"\ANOT FOUND .*\n\Z")
        self.assertIn("sample is flat", self.text(*files, "--metric ncc", 1))
        files = as_png(cut(noise(1))), as_png([[[7]] * 9] * 9)
        self.assertIn("image is flat", self.text(*files, "--metric ncc", 1))

    def test_colour_against_gray(self):
        for bits in 8, 16:
            image = noise(3, 2**bits)
            gray = as_png(changed(image, luma), bits)
            self.assert_exact(as_png(cut(image, luma), bits), as_png(image, bits), "image was made")
            self.assert_exact(as_png(cut(image), bits), gray, "sample was made gray")

    def test_16_bits_against_8(self):
        deep = noise(3, 2**16)
        shallow = changed(deep, lambda pixel: [round(value / 257) for value in pixel])
        self.assert_exact(as_png(cut(deep), 16), as_png(shallow), "sample was scaled")
        self.assert_exact(as_png(cut(shallow, luma)), as_png(deep, 16), "scaled", "made gray")

    def test_white_is_where_the_file_puts_it(self):
        for bits in 10, 12:
            white = 2**bits - 1
            deep = noise(1, white + 1)
            sample = as_png(cut(deep, lambda pixel, white=white: [round(pixel[0] * 255 / white)]))
            rows = b"".join(packed(values_of([row]), bits) for row in deep)
            pgm = f"P5 30 20 {white}\n".encode() + packed(values_of(deep), 16)
            for image in pgm, tiff(tiff_page(30, 20, rows, bits=bits)):
                self.assert_exact(sample, image, f"scaled from {bits} bits")

    def test_bool_against_a_picture(self):
        mask = noise(1, 2)
        sample = as_npy(cut(mask), "bool")
        self.assert_exact(sample, as_png(mask, 1), "as white")
        self.assert_exact(sample, as_png(changed(mask, lambda p: [p[0] * 65535]), 16), "as white")
        self.assert_exact(as_png(cut(mask), 1), as_npy(mask, "bool"), "as white")
        self.assert_exact(sample, as_png(mask), "by value")

    def test_a_photograph_is_searched_as_a_viewer_shows_it(self):
        def photograph(exif):
            """Black and then white, 16 x 8."""
            plain = jpeg([(0,), (255,)])
            return plain[:2] + jpeg_segment(0xE0, b"other") + jpeg_segment(0xE1, exif) + plain[2:]

        white = as_png([[[255]] * 8] * 8)
        corners = [(0, 0), (0, 0), (8, 0), (0, 8), (0, 8), (0, 0), (0, 0)]
        for orientation, at in enumerate(corners, 2):
            order = "<>"[orientation % 2]
            exif = b"Exif\0\0" + tiff(tiff_page(1, 1, b"0", orientation=orientation), order=order)
            self.assert_exact(white, photograph(exif), "upright", at=at)
        for length in 3, 6, 9, 15, 40:
            self.assert_exact(white, photograph(exif[:length]), at=(8, 0))

    def test_alpha(self):
        image = noise(4, 2**16)
        sample = cut(image, lambda pixel: [*pixel[:3], 1])
        sample[0][0] = [0] * 4
        files = as_png(sample, 16), as_png(image, 16)
        self.assert_exact(*files, "sample's alpha", "image's alpha", "left out: 1 ")
        self.assertEqual(self.find(*files, "--no-alpha")["matches"][0]["equal_pixels"], 0)
        shallow = as_png(changed(image, lambda pixel: luma([round(v / 257) for v in pixel])))
        self.assert_exact(files[0], shallow, "scaled", "made gray", "alpha", "left out: 1 ")
        array = as_npy(sample, "i32"), as_npy(changed(image, lambda pixel: pixel[:3]), "i32")
        self.assert_exact(*array, "--no-alpha", "left out: 1 ")

    def test_black_ink_is_not_alpha(self):
        def cmyk(pixels):
            size = len(pixels[0]), len(pixels)
            return tiff(tiff_page(*size, bytes(values_of(pixels)), photometric=5, channels=4))

        image = changed(noise(4), lambda pixel: [*pixel[:3], 0])
        self.assert_exact(cmyk(cut(image)), cmyk(image))
        self.assert_fails(self.begin(cmyk(cut(image)), as_png(noise(3))), "CMYK")

    def test_integers_of_any_type(self):
        for dtype, levels, lowest in [
            ("bool", 2, 0),
            ("i8", 256, -128),
            ("i16", 2**16, -(2**15)),
            ("i64", 999, -(2**63)),
            ("u64", 200, 2**64 - 200),
        ]:
            image = noise(1, levels, lowest)
            sample = cut(image)
            self.assert_exact(as_npy(sample, dtype), as_npy(image, dtype, True, order=">"))
            sample[0][0][0] ^= 1
            report = self.find(as_npy(sample, dtype), as_npy(image, dtype))
            self.assertEqual(report["matches"][0]["score"], 1)
        image = noise(1)
        self.assert_exact(as_npy(cut(image), "u16"), as_png(image), "by value")

    def test_tables_lists_and_archives(self):
        image = noise(1, 5000, -9)
        self.assert_exact(as_csv(cut(image)), as_csv(image))
        column = as_csv([row[:1] for row in cut(image)])
        self.assert_exact(column, as_csv(image), "as a column")
        self.assert_exact(b"an", b"banana", "row", "row", options="--dtype u8", at=(1, 0))
        members = {"whole.npy": as_npy(image, "i16"), "part.npy": as_npy(cut(image), "i16")}
        both = npz(members, zipfile.ZIP_DEFLATED)
        self.assert_exact(both, both, options="--array part --array whole")
        self.assert_fails(self.begin(both, both), "sample: ", "several arrays", "--array")
        self.assert_fails(self.begin(both, both, "--array none"), "no array 'none'")

    def test_pipes(self):
        image = noise(1, 2**16)
        raw = pack(values_of(image), "u16")
        for sample, feed, options, at in [
            (as_npy(cut(image), "u16"), as_npy(image, "u16", True), "", [21, 9]),
            (as_png(cut(image), 16), raw, "--dtype b:u16 --shape b:20x30", [21, 9]),
            (raw[20:30], raw, "--dtype u16", [10, 0]),
        ]:
            args = "find", self.file(sample), "-", "--json", *options.split()
            (match,) = json.loads(self.output(*args, feed=feed))["matches"]
            self.assertEqual([match["x"], match["y"], match["score"]], [*at, 0])
        process = self.start("find", self.file(as_png(cut(image), 16)), "-")
        self.assert_fails(process, "standard input", "cut short", feed=as_npy(image, "u16")[:-1])

    def test_the_picture(self):
        image = noise(3)
        self.text(as_png(cut(image, luma)), as_png(image), "--mark out.png")
        rows = rows_of((self.folder / "out.png").read_bytes())
        for y in range(20):
            for x in range(30):
                outside = max(21 - x, x - 25, 9 - y, y - 12)
                want = {1: [255, 0, 0], 2: [0, 0, 0]}.get(outside, image[y][x])
                self.assertEqual(list(rows[y][3 * x : 3 * x + 3]), want, (x, y))
        self.text(npy([0], "i32"), npy([0, *[50] * 5, 1000], "i32", [1, 7]), "--mark out.png")
        self.assertEqual(rows_of((self.folder / "out.png").read_bytes())[0][-6:-2], b"\f\f\f\xff")
        name = self.file(as_png(image), "in.png")
        self.assert_fails(self.start("find", name, name, "--mark", name), "is an input")
        self.assert_fails(self.start("find", name, name, "--mark", "x.jpg"), "name it .png")
        self.assertFalse((self.folder / "x.jpg").exists())

    def test_a_picture_may_be_wider_than_a_million(self):
        signal = npy([0] * 10**6 + [9], "u8", [1, 10**6 + 1])
        self.text(npy([9], "u8", [1, 1]), signal, "--mark out.png")
        (row,) = rows_of((self.folder / "out.png").read_bytes())
        self.assertEqual(len(row), 3 * (10**6 + 1))

    def test_a_sample_past_the_limit_is_not_read(self):
        for size, phrase in (2**31, "too large for a sample"), (2**33 + 1, "find's limit"):
            name = self.sparse_file(size)
            self.assert_fails(self.start("find", name, name, "--dtype", "u8"), phrase)

    def test_refusals(self):
        image = as_png(noise(1))
        for sample, *phrases in [
            (npy([0.5], "f32", [1, 1]), "sample: ", "floats"),
            (npy([], "u8", [0, 3]), "sample: ", "empty"),
            (as_png([[[9, 0]]]), "sample: ", "transparent"),
            (npy([0] * 31, "u8", [1, 31]), "31 x 1, is larger than the image, 30 x 20"),
            (npy([0] * 75, "u8", [3, 5, 5]), "[3, 5, 5]", "4 channels"),
            (npy([70000], "i32", [1, 1]), "70,000", "65,536 levels"),
        ]:
            self.assert_fails(self.begin(sample, image), *phrases)
        self.assert_fails(self.begin(image, as_png(cut(noise(1)))), "the sample comes first")
        for options, phrase in [
            ("--top 0", "no matches"),
            ("--metric mse", "'mse' is not one of ssd, sad, equal and ncc"),
            ("--threshold 0.9", "--metric ncc"),
            ("--metric ncc --threshold 2", "-1 to 1"),
            ("--metric equal --threshold 101%", "percentage"),
            ("--metric equal --threshold .%", "percentage"),
        ]:
            self.assert_fails(self.begin(image, image, options), phrase)

    def test_long_work_has_a_bar_that_ctrl_c_erases(self):
        draw = random.Random(1).randbytes
        names = [
            self.file(npy_of_bytes("|u1", [side, side], draw(side * side)), str(side))
            for side in (500, 5000)  # so that each task is brief, even under a sanitizer
        ]
        self.assert_ctrl_c_erases_the_bar("find", *names, "--metric", "equal", "--device", "cpu")


if __name__ == "__main__":
    main()
