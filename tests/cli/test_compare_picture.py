"""The picture of `anyn compare --diff`, and the care with which it is written."""

import math
import os
import resource

from arrays import in_fortran_order, npy, npy_of_bytes, pack
from comparing import CompareTest
from containers import index, safetensors
from images import png, rows_of
from program import main

HALO = b"\xff\xb0\0"


def red_pixels(rows):
    """Only red has no green."""
    return {
        (y, x): row[3 * x]
        for y, row in enumerate(rows)
        if 0 in row[1::3]
        for x, green in enumerate(row[1::3])
        if green == 0
    }


def with_ones(shape, *indices):
    data = bytearray(math.prod(shape))
    for i in indices:
        data[i] = 1
    return npy_of_bytes("|u1", shape, data)


class Drawing(CompareTest):
    def draw(self, a, b, options="", **how):
        """The rows of pixels, and the cells that are red."""
        scale = self.compare(a, b, options + " --diff d.png", **how)["diff"]
        rows = rows_of((self.folder / "d.png").read_bytes())
        tall, wide = scale["zoom"]
        self.cell = scale["cell"]
        return rows, {(y // tall, x // wide): red for (y, x), red in red_pixels(rows).items()}

    def test_an_image_is_its_own_background(self):
        b = [[x for x in range(40) for _ in range(3)] for _ in range(30)]
        a = [list(row) for row in b]
        a[10][3 * 20 + 2] = a[29][3 * 39] = a[29][3 * 39 + 1] = 200
        rows, red = self.draw(png(40, a, colour=2), png(40, b, colour=2))
        self.assertEqual((len(rows), len(rows[0]), set(red)), (30, 3 * 40, {(10, 20), (29, 39)}))
        self.assertEqual(rows[10][3 * 16 : 3 * 20], HALO * 4)
        self.assertLess(rows[0][0], rows[0][-1])

    def test_one_bad_element_of_millions_stays_visible(self):
        shape = [3000, 2050]
        for y, x in (0, 0), (1234, 567), (2999, 2049):
            rows, red = self.draw(with_ones(shape, y * 2050 + x), with_ones(shape))
            self.assertEqual((len(rows), len(rows[0]) // 3, self.cell), (1000, 684, [3, 3]))
            self.assertEqual(red, {(y // 3, x // 3): 255})

    def test_leading_axes_are_overlaid_and_darken_the_red(self):
        shape = [2, 3, 4]
        _, red = self.draw(with_ones(shape, 1, 12 + 1, 12 + 11), with_ones(shape))
        self.assertEqual(red, {(0, 1): 128, (2, 3): 255})

    def test_the_tolerance_and_nans(self):
        _, red = self.draw(npy([1, 5, math.nan, math.nan]), npy([0, 0, 0, math.nan]), "--atol 2")
        self.assertEqual(set(red), {(0, 1), (0, 2)})

    def test_fortran_order_in_tiles(self):
        shape, a = [500, 700], [0] * 350_000
        a[3] = a[499 * 700 + 650] = 1
        a_file = npy(in_fortran_order(a, shape), "f64", shape, fortran=True)
        self.assertEqual(set(self.draw(a_file, with_ones(shape))[1]), {(0, 3), (499, 650)})

    def test_a_complex_number_is_one_dot(self):
        a, b = (npy_of_bytes("<c8", [2, 2], pack([0] * 5 + [z, 0, 0], "f32")) for z in (1, 0))
        self.assertEqual(set(self.draw(a, b)[1]), {(1, 0)})

    def test_raw_numbers_from_pipes(self):
        for piped in "a", "b", "ab":
            _, red = self.draw(bytes(4999) + b"\1", bytes(5000), "--dtype u8", ways=[piped])
            self.assertEqual((set(red), self.cell), ({(0, 999)}, [1, 5]))

    def test_arrays_that_match_give_a_blank_picture(self):
        for shape in [], [0, 5], [7]:
            rows, _ = self.draw(with_ones(shape), with_ones(shape))
            self.assertEqual(len(set(b"".join(rows))), 1)

    def test_other_shapes_give_none(self):
        self.assertIsNone(self.compare(npy([1]), npy([1, 2]), "--diff d.png")["diff"])
        self.assertFalse((self.folder / "d.png").exists())

    def test_one_of_several_arrays_must_be_chosen(self):
        a, b = (safetensors({"x": ("u8", [0]), "y": ("u8", [0, last])}) for last in (0, 1))
        self.assert_fails(self.start_comparing(a, b, "--diff d.png"), "--array")
        self.assertEqual(set(self.draw(a, b, "--array y")[1]), {(0, 1)})


class Writing(CompareTest):
    def setUp(self):
        super().setUp()
        self.file(png(1, [[0]], colour=0), "a.png")
        self.file(png(1, [[1]], colour=0), "b.png")
        self.file(b"an earlier picture", "old.png")

    def contents(self):
        return {path.name: path.is_file() and path.read_bytes() for path in self.folder.iterdir()}

    def assert_spares_all(self, line, phrase, **options):
        before = self.contents()
        self.assert_fails(self.start("compare", *line.split(), **options), phrase)
        self.assertEqual(self.contents(), before)

    def test_never_over_an_input(self):
        (self.folder / "soft.png").symlink_to("a.png")
        (self.folder / "hard.png").hardlink_to(self.folder / "b.png")
        for name in "a.png", "./b.png", "soft.png", "hard.png":
            self.assert_spares_all(f"a.png b.png --diff {name}", f"{name}: is an input")
        with (self.folder / "a.png").open() as file:
            self.assert_spares_all("- b.png --diff a.png", "is an input", stdin=file)

    def test_never_over_a_shard(self):
        self.file(safetensors({"x": ("u8", [0])}), "1.safetensors")
        self.file(index({"x": "1.safetensors"}), "m.index.json")
        for name in "1.safetensors", "m.index.json":
            self.assert_spares_all(f". . --diff {name}", "only a file named .png")

    def test_paths_that_cannot_be_a_picture(self):
        os.mkfifo(self.folder / "pipe.png")
        for name, phrase in [
            ("absent/d.png", "No such file"),
            ("old.png/d.png", "Not a directory"),
            (".", "not a regular file"),
            ("pipe.png", "not a regular file"),
            ("-", "name a file"),
            ("d.jpg", "d.jpg: the picture is a PNG, so name it .png and not .jpg"),
            ("d.png.TIFF", "not .TIFF"),
        ]:
            self.assert_spares_all(f"a.png b.png --diff {name}", phrase)

    def test_names_that_promise_no_other_format(self):
        (self.folder / "a.b").mkdir()
        for name in "D.PNG", "plain", "tmp.X7fQ2kLm9a", "tolerance-0.5", "a.b/c":
            self.answer(self.start("compare", "a.png", "b.png", "--diff", name))
            self.assertEqual((self.folder / name).read_bytes()[:4], b"\x89PNG")

    def test_a_failure_leaves_the_earlier_picture(self):
        def cap_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

        self.assert_spares_all("a.png b.png --diff old.png", "too large", preexec_fn=cap_files)
        self.assert_spares_all("a.png absent --diff old.png", "absent: No such file")

    def test_a_link_and_permissions_are_kept(self):
        (self.folder / "link.png").symlink_to("old.png")
        (self.folder / "old.png").chmod(0o600)
        for name in "link.png", "new.png":
            self.answer(self.start("compare", "a.png", "b.png", "--diff", name, umask=0o027))
        old, new = self.folder / "old.png", self.folder / "new.png"
        self.assertEqual(old.read_bytes(), new.read_bytes())
        self.assertEqual([path.stat().st_mode & 0o777 for path in (old, new)], [0o600, 0o640])


if __name__ == "__main__":
    main()
