"""Every image format gives height x width x channels, top row first, with the same meanings."""

import random
import struct
import zlib

from arrays import figures, pack
from images import jpeg, jpeg_segment, packed, png, png_chunk, tiff, tiff_page
from program import ProgramTest, main

GRAY, RGB, PALETTE, GRAY_ALPHA, RGBA = 0, 2, 3, 4, 6
SIX = [5, 9, 200, 1, 7, 3]
WIDE = [5, 9, 60000, 1, 700, 3]


class ImageTest(ProgramTest):
    def assert_image(self, content, dtype, shape, samples):
        with self.subTest(content=content[:60]):
            (got,) = self.read(content)["arrays"]
            self.assert_holds(got, name=None, dtype=dtype, shape=shape, **figures(samples))


class Png(ImageTest):
    def test_depths_and_channels(self):
        self.assert_image(png(3, [SIX[:3], SIX[3:]], GRAY), "u8", [2, 3, 1], SIX)
        self.assert_image(png(2, [WIDE], RGB, 16), "u16", [1, 2, 3], WIDE)
        self.assert_image(png(3, [SIX], GRAY_ALPHA), "u8", [1, 3, 2], SIX)
        self.assert_image(png(1, [WIDE[:4]], RGBA, 16), "u16", [1, 1, 4], WIDE[:4])

    def test_shallow_gray_is_scaled(self):
        self.assert_image(png(3, [[1, 3, 0]], GRAY, 2), "u8", [1, 3, 1], [85, 255, 0])

    def test_palettes_and_transparency(self):
        for content, shape, samples in [
            (png(2, [[1, 0]], PALETTE, 4, PLTE=bytes(SIX)), [1, 2, 3], SIX[3:] + SIX[:3]),
            (png(1, [[0]], PALETTE, PLTE=bytes(SIX), tRNS=b"\2"), [1, 1, 4], [5, 9, 200, 2]),
            (png(1, [[1]], PALETTE, PLTE=bytes(SIX), tRNS=b"\2"), [1, 1, 4], [1, 7, 3, 255]),
            (png(2, [[7, 8]], GRAY, tRNS=b"\0\x08"), [1, 2, 2], [7, 255, 8, 0]),
        ]:
            self.assert_image(content, "u8", shape, samples)

    def test_interlacing(self):
        content = png(2, [[1], [0], [0, 1]], PALETTE, 1, 2, interlaced=True, PLTE=bytes(SIX))
        self.assert_image(content, "u8", [2, 2, 3], SIX[3:] + SIX[:3] + SIX)
        content = png(2, [[5], [9], [200, 1]], GRAY, height=2, interlaced=True)
        self.assert_image(content, "u8", [2, 2, 1], [5, 9, 200, 1])

    def test_gamma_is_not_applied(self):
        self.assert_image(png(6, [SIX], GRAY, gAMA=struct.pack(">I", 100000)), "u8", [1, 6, 1], SIX)

    def test_no_colours_are_made_up(self):
        for bits, index in (8, 2), (8, 255), (2, 2):
            content = png(3, [[0, index, 1]], PALETTE, bits, PLTE=bytes(SIX))
            self.assert_refused(content, "not in its palette")

    def test_transparency_is_never_dropped(self):
        clear = png_chunk(b"tRNS", b"\0\x08")
        opaque = png(2, [[7, 8]], GRAY)
        for content in [
            png(2, [[7, 8]], GRAY, tRNS=b"\x08"),
            png(1, [[0]], PALETTE, PLTE=bytes(SIX), tRNS=bytes(3)),
            png(1, [[0]], PALETTE, tRNS=b"\2", PLTE=bytes(SIX)),
            png(2, [SIX], RGB, tRNS=bytes(6), PLTE=bytes(SIX)),
            opaque[:-12] + clear + opaque[-12:],
        ]:
            self.assert_refused(content, "tRNS")
        self.assert_image(png(3, [SIX], GRAY_ALPHA, tRNS=bytes(2)), "u8", [1, 3, 2], SIX)

    def test_what_follows_the_last_row_is_checked(self):
        self.assert_refused(png(2, [[7, 8], [9, 9]], GRAY, height=1), "Too much image data")
        good, data = png(2, [[7, 8]], GRAY), zlib.compress(b"\0\7\7")
        wrong_sum = png_chunk(b"IDAT", data[:-4]) + png_chunk(b"IDAT", good[-20:-16])
        self.assert_refused(good[:33] + wrong_sum + good[-12:], "incorrect data check")

    def test_other_chunks_may_be_of_any_size(self):
        self.assert_image(png(6, [SIX], GRAY, mkBT=bytes(2**23)), "u8", [1, 6, 1], SIX)

    def test_bad_files(self):
        good = png(2, [[7, 8]], GRAY, tRNS=b"\0\x08")
        self.assert_refused_when_cut(good, 4, "cut short")
        self.assert_refused(good.replace(b"tRNS\0\x08", b"tRNS\0\x07"), "CRC")
        self.assert_refused(png(2, [[7, 8]], GRAY, height=2), "Not enough image data")
        self.assert_refused(png(30000, [[0]], GRAY, height=30000), "cannot hold its 30000 x 30000")
        self.assert_refused(png(2**31 - 1, [[0]], RGBA, 16), "limit of 1073741824")
        self.assert_refused(good[:33] + png_chunk(b"IEND", b""), "cannot be read as PNG")


class Jpeg(ImageTest):
    def test_gray(self):
        row = [100] * 8 + [250] * 8 + [3] * 8
        self.assert_image(jpeg([(100,), (250,), (3,)]), "u8", [8, 24, 1], row * 8)

    def test_colour_becomes_rgb(self):
        self.assert_image(jpeg([(100, 128, 178)]), "u8", [8, 8, 3], [170, 64, 100] * 64)

    def test_no_pixels_are_made_up(self):
        self.assert_refused_when_cut(jpeg([(100,), (250,)]), 3, "JPEG")
        self.assert_refused(jpeg([(100,)], size=(16, 16)), "premature end")
        for progressive in False, True:
            only_gray = jpeg([(100,)], channels=3, progressive=progressive)
            self.assert_refused(only_gray, "no scan for channel 2")

    def test_progressive(self):
        self.assert_image(jpeg([(100,)], progressive=True), "u8", [8, 8, 1], [100] * 64)

    def test_adobe_stores_inks_inverted(self):
        inks = jpeg([(10, 20, 30, 40)])
        self.assert_image(inks, "u8", [8, 8, 4], [10, 20, 30, 40] * 64)
        marked = inks[:2] + jpeg_segment(0xEE, b"Adobe\0\x64" + bytes(5)) + inks[2:]
        self.assert_image(marked, "u8", [8, 8, 4], [245, 235, 225, 215] * 64)

    def test_an_exif_orientation_is_not_applied(self):
        for order in "<>":
            exif = tiff(tiff_page(1, 1, b"1", orientation=6), order=order)
            content = b"\xff\xd8" + jpeg_segment(0xE1, b"Exif\0\0" + exif) + jpeg([(1,), (2,)])[2:]
            self.assert_image(content, "u8", [8, 16, 1], ([1] * 8 + [2] * 8) * 8)

    def test_the_limit_on_scans(self):
        def with_scans(count):
            """After the first, each coefficient has scans of its own that add a zero bit."""
            steps = [0x08, *(0x11 * low + 0x10 for low in range(7, -1, -1))]
            headers = [bytes([1, 1, 0, k, k, step]) for k in range(1, 64) for step in steps]
            scans = b"".join(
                jpeg_segment(0xDA, header) + b"\x7f" for header in headers[: count - 1]
            )
            return jpeg([(100,)], progressive=True)[:-2] + scans + b"\xff\xd9"

        self.assert_image(with_scans(500), "u8", [8, 8, 1], [100] * 64)
        self.assert_refused(with_scans(501), "limit of 500 JPEG scans")

    def test_sizes_that_lie(self):
        self.assert_refused(jpeg([(100,)], size=(30000, 30000)), "cannot hold")
        self.assert_refused(jpeg([(100,)], size=(65000, 65000)), "limit of 1073741824")


class Netpbm(ImageTest):
    def test_text_and_binary(self):
        self.assert_image(b"P2 # note\n3 2\n255\n5 9 200\n1 7 3\n", "u8", [2, 3, 1], SIX)
        self.assert_image(b"P3\n2 1\n65535\n5 9 60000 1 700 3", "u16", [1, 2, 3], WIDE)
        self.assert_image(b"P5\n3 1\n255\n\n #", "u8", [1, 3, 1], [10, 32, 35])
        self.assert_image(b"P6 2 1 65535\n" + pack(WIDE, "u16", ">"), "u16", [1, 2, 3], WIDE)

    def test_bits_are_black_on_white(self):
        for content in b"P1\n3 2\n101\n1 1 0\n", b"P4\n3 2\n\xbf\xc0":
            self.assert_image(content, "u8", [2, 3, 1], [0, 255, 0, 0, 0, 255])

    def test_shallow_gray_is_scaled(self):
        self.assert_image(b"P5 2 1 15\n\x0f\x01", "u8", [1, 2, 1], [255, 17])

    def test_floats_are_stored_bottom_up(self):
        values = [float(value) for value in SIX]
        for header, order, shape in (
            (b"Pf 3 2 -1.0\n", "<", [2, 3, 1]),
            (b"PF 1 2 1\n", ">", [2, 1, 3]),
        ):
            content = header + pack(values[3:] + values[:3], "f32", order)
            self.assert_image(content, "f32", shape, values)

    def test_a_table_may_start_like_one(self):
        self.assertEqual(self.names(b"P1 P2\n1 2\n"), ["P1", "P2"])
        self.assertEqual(self.names(b"P2\n1\n2\n", "--header yes"), ["P2"])
        self.assert_refused(b"P2\n1.5\n2\n", "--header yes")

    def test_bad_files(self):
        self.assert_refused_when_cut(b"P6 2 1 255\n" + bytes(SIX), 3)
        self.assert_refused_when_cut(b"Pf 1 1 -1\n" + bytes(4), 3, "cut short")
        for content, phrase in [
            (b"P2 2 1 255\n100 ", "cut short"),
            (b"P2 1 1 255\n1 2", "more data after"),
            (b"P5 1 1 255\n\1P5 1 1 255\n\1", "more data after"),
            (b"P5 2 1 255\r\n\1\n", "CR LF"),
            (b"P5 1 1 200\n\xff", "above its maximum"),
            (b"P5 1 1 65536\n\0\0", "not from 1 to 65535"),
            (b"P5 0 1 255\n", "no pixels"),
            (b"P3 30000 30000 255\n1", "cannot hold"),
            (b"P5 99999999999999999999 2 255\n", "limit of 1073741824"),
        ]:
            self.assert_refused(content, phrase)


class Tiff(ImageTest):
    def test_types_and_byte_orders(self):
        for dtype, kind, values in [
            ("u16", 1, WIDE),
            ("u64", 1, [2**63, *SIX[1:]]),
            ("i32", 2, [-value for value in WIDE]),
            ("f16", 3, [value / 4 for value in SIX]),
            ("f64", 3, [value / 7 for value in SIX]),
        ]:
            for order in "<>":
                page = tiff_page(3, 2, pack(values, dtype, order), bits=int(dtype[1:]), format=kind)
                self.assert_image(tiff(page, order=order), dtype, [2, 3, 1], values)

    def test_strips_planes_and_compression(self):
        strips = tiff_page(2, 3, bytes(SIX[:4]), bytes(SIX[4:]), strip_rows=2)
        self.assert_image(tiff(strips), "u8", [3, 2, 1], SIX)
        planes = [zlib.compress(bytes(SIX[channel::3])) for channel in range(3)]
        page = tiff_page(2, 1, *planes, channels=3, photometric=2, planar=2, compression=8)
        self.assert_image(tiff(page), "u8", [1, 2, 3], SIX)

    def test_a_last_strip_may_have_every_row(self):
        rows = [[9] * 40, [200] * 40, [5] * 40, [5] * 40]
        for level in 0, 9:
            strips = [zlib.compress(bytes(rows[i] + rows[i + 1]), level) for i in (0, 2)]
            for compression in 8, 32946:
                page = tiff_page(40, 3, *strips, strip_rows=2, compression=compression)
                self.assert_image(tiff(page), "u8", [3, 40, 1], rows[0] + rows[1] + rows[2])
        page = tiff_page(8, 9, jpeg([(100,)]), jpeg([(7,)]), strip_rows=8, compression=7)
        self.assert_image(tiff(page), "u8", [9, 8, 1], [100] * 64 + [7] * 8)

    def test_a_deflated_block_is_read_to_its_checksum(self):
        def blocks(data):
            for tags in {"strip_rows": 16}, {"tile_width": 16, "tile_height": 16}, {}:
                yield tiff(tiff_page(16, 16, data, compression=8, **tags))

        good, longer = zlib.compress(bytes(range(256))), zlib.compress(bytes(range(256)) * 2)
        for content in blocks(good + bytes(3)):
            self.assert_image(content, "u8", [16, 16, 1], list(range(256)))
        for content in [*blocks(longer[:-4] + good[-4:]), next(blocks(longer))]:
            self.assert_refused(content, "deflated strip or tile")

        mirrored = bytes(int(f"{byte:08b}"[::-1], 2) for byte in good)
        page = tiff_page(16, 16, mirrored, compression=8, fill_order=2)
        self.assert_image(tiff(page), "u8", [16, 16, 1], list(range(256)))

        noise = random.Random(1).randbytes(100_000)
        strips = [zlib.compress(noise)] * 7
        page = tiff_page(len(noise), 7, *strips, strip_rows=1, compression=8)
        self.assertEqual(self.read(tiff(page))["arrays"][0]["sum"], 7 * sum(noise))
        strips[-1] = zlib.compress(noise + b"1")
        page = tiff_page(len(noise), 7, *strips, strip_rows=1, compression=8)
        self.assert_refused(tiff(page), "deflated strip or tile")

    def test_no_tag_that_shapes_the_pixels_is_dropped(self):
        steps = zlib.compress(bytes([10, 1, 1]))
        good = tiff_page(3, 1, steps, compression=8, predictor=2)
        self.assert_image(tiff(good), "u8", [1, 3, 1], [10, 11, 12])
        for name, tags in {
            "Predictor": {"predictor": [2, 2]},
            "ColorMap": {"photometric": 3, "palette": SIX},
            "Photometric": {"photometric": [0, 0]},
            "Orientation": {"orientation": [3, 3]},
        }.items():
            bad = tiff_page(3, 1, steps, compression=8, **tags)
            self.assert_refused(tiff(bad), name)
            self.assert_refused(tiff(good, bad), name)

    def test_a_jpeg_must_fill_its_strip(self):
        for size in (16, 8), (8, 16):
            self.assert_refused(tiff(tiff_page(*size, jpeg([(100,)]), compression=7)), "size")

    def test_samples_of_no_stated_format_are_unsigned(self):
        self.assert_image(tiff(tiff_page(3, 2, bytes(SIX), format=4)), "u8", [2, 3, 1], SIX)

    def test_tiles_that_overhang(self):
        def at(x, y):
            return 1 + 20 * y + x if x < 20 and y < 18 else 0

        tiles = [
            pack([at(left + x, top + y) for y in range(16) for x in range(16)], "u16")
            for top in (0, 16)
            for left in (0, 16)
        ]
        page = tiff_page(20, 18, *tiles, bits=16, tile_width=16, tile_height=16)
        self.assert_image(tiff(page), "u16", [18, 20, 1], list(range(1, 361)))

    def test_every_orientation_is_turned_upright(self):
        for orientation, places in enumerate(
            ["012345", "210543", "543210", "345012", "031425", "251403", "524130", "304152"], 1
        ):
            size = (3, 2) if orientation <= 4 else (2, 3)
            stored = bytes(SIX[int(place)] for place in places)
            page = tiff_page(*size, stored, orientation=orientation)
            self.assert_image(tiff(page), "u8", [2, 3, 1], SIX)

    def test_packed_samples(self):
        fax = tiff_page(3, 2, b"\xbf\xc0", bits=1, photometric=0)
        self.assert_image(tiff(fax), "u8", [2, 3, 1], [0, 255, 0, 0, 0, 255])
        page = tiff_page(3, 1, packed([5, 4095, 1], 12), bits=12)
        self.assert_image(tiff(page), "u16", [1, 3, 1], [5, 4095, 1])

    def test_palettes(self):
        for dtype, colours, scale in ("u8", SIX, 257), ("u8", SIX, 256), ("u16", WIDE, 1):
            palette = [colour * scale for colour in colours]
            page = tiff_page(2, 1, b"\x40", bits=1, photometric=3, palette=palette)
            self.assert_image(tiff(page), dtype, [1, 2, 3], colours[::2] + colours[1::2])

    def test_alpha_is_straight(self):
        for extra, want in (2, [10, 51, 0, 0]), (1, [50, 51, 0, 0]):
            page = tiff_page(2, 1, bytes([10, 51, 0, 0]), channels=2, extra=extra)
            self.assert_image(tiff(page), "u8", [1, 2, 2], want)
        values, tags = [1, 0.5, 3, 0], {"channels": 2, "extra": 1, "format": 3}
        page = tiff_page(2, 1, pack(values, "f32"), bits=32, **tags)
        self.assert_image(tiff(page), "f32", [1, 2, 2], [2.0, 0.5, 3.0, 0.0])
        page = tiff_page(2, 1, pack(values, "f64"), bits=64, **tags)
        self.assert_refused(tiff(page), "premultiplied alpha in f64")

    def test_ycbcr_in_a_jpeg_becomes_rgb(self):
        page = tiff_page(8, 8, jpeg([(100, 128, 178)]), channels=3, photometric=6, compression=7)
        self.assert_image(tiff(page), "u8", [8, 8, 3], [170, 64, 100] * 64)

    def test_pages_are_arrays_and_previews_are_not(self):
        page, preview = tiff_page(3, 2, bytes(SIX)), tiff_page(1, 1, b"\7", subfile=1)
        self.assert_image(tiff(page, preview), "u8", [2, 3, 1], SIX)
        got = self.read(tiff(page, preview, tiff_page(1, 1, b"\4")))["arrays"]
        self.assertEqual([(a["name"], a["max"]) for a in got], [("page1", 200), ("page2", 4)])

    def test_a_stack_is_not_taken_for_its_first_image(self):
        pixels = bytes(1000)
        imagej = tiff_page(50, 20, pixels, description=b"ImageJ=1.54f\nimages=2\nslices=2\n\0")
        tifffile = tiff_page(50, 20, pixels, description=b'{"shape": [2], "truncated": true}\0')
        for first in imagej, tifffile:
            self.assert_refused(tiff(first) + pixels, "only its first image")
        self.assertEqual(self.names(tiff(imagej, tiff_page(50, 20, pixels))), ["page1", "page2"])
        self.assertEqual(self.names(tiff(imagej)), [None])

    def test_bad_files(self):
        self.assert_refused_when_cut(tiff(*[tiff_page(3, 2, bytes(SIX))] * 2), 4, "cut short")
        for page, phrase in [
            (tiff_page(3, 2, zlib.compress(bytes(5)), compression=8), "cannot be read as TIFF"),
            (tiff_page(3, 2, bytes(6), compression=4242), "not implemented"),
            (tiff_page(3, 2, bytes(3), bytes(2), strip_rows=1), "too short"),
            (tiff_page(3, 2, bytes(6), tile_width=2**16, tile_height=2**16), "one of its tiles"),
            (tiff_page(3, 1, bytes(6), depth=2), "volume"),
            (tiff_page(1, 1, bytes(3), bits=24), "24-bit samples"),
            (
                tiff_page(30000, 30000, bytes(6), strip_offsets=8, strip_bytes=9 * 10**8),
                "cut short",
            ),
            (tiff_page(40000, 40000, bytes(6), compression=8), "limit of 1073741824"),
        ]:
            self.assert_refused(tiff(page), phrase)


class Options(ImageTest):
    def test_options_must_agree(self):
        content = png(3, [SIX[:3], SIX[3:]], GRAY)
        self.assertEqual(self.read(content, "--dtype u8")["arrays"][0]["shape"], [2, 3, 1])
        self.assert_refused(content, "--dtype says f32", options="--dtype f32")
        self.assert_refused(content, "--offset", options="--offset 8")

    def test_a_file_past_the_limit_is_not_read(self):
        name = self.sparse_file(2**33 + 1, start=png(1, [[0]], GRAY))
        self.assert_fails(self.start("stats", name), "limit of 8589934592 bytes for an image")


if __name__ == "__main__":
    main()
