"""Making image files by hand, so that the libraries under test have no part in it."""

import struct
import zlib

ASCII, SHORT, LONG = 2, 3, 4


def packed(samples, bits):
    """From the high bit, and padded to a whole byte."""
    text = "".join(f"{sample:0{bits}b}" for sample in samples)
    text += "0" * (-len(text) % 8)
    return int(text, 2).to_bytes(len(text) // 8, "big")


def png_chunk(kind, content):
    checksum = struct.pack(">I", zlib.crc32(kind + content))
    return struct.pack(">I", len(content)) + kind + content + checksum


def png(width, rows, colour, bits=8, height=None, interlaced=False, **chunks):
    """`rows` are lists of samples; when interlaced, they are the rows of each pass in turn."""
    header = struct.pack(">IIBBBBB", width, height or len(rows), bits, colour, 0, 0, interlaced)
    data = zlib.compress(b"".join(b"\0" + packed(row, bits) for row in rows))
    parts = {"IHDR": header, **chunks, "IDAT": data, "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(png_chunk(k.encode(), v) for k, v in parts.items())


def rows_of(content):
    """Of an RGB PNG with no filters."""
    width, height, bits, colour = struct.unpack_from(">IIBB", content, 16)
    assert (bits, colour) == (8, 2)
    at, data = 8, b""
    while at < len(content):
        length, kind = struct.unpack_from(">I4s", content, at)
        data += content[at + 8 : at + 8 + length] if kind == b"IDAT" else b""
        at += length + 12
    data, stride = zlib.decompress(data), 1 + 3 * width
    assert data[::stride] == bytes(height)
    return [data[at + 1 : at + stride] for at in range(0, len(data), stride)]


def jpeg_segment(marker, content):
    return struct.pack(">BBH", 0xFF, marker, len(content) + 2) + content


def jpeg(blocks, size=None, channels=None, progressive=False):
    """A row of flat 8 x 8 blocks, which decode exactly. Each is a tuple: (gray,) or (Y, Cb, Cr)."""
    components = range(1, len(blocks[0]) + 1)
    claimed = range(1, (channels or len(components)) + 1)
    end_of_block, band = ("", b"\0\0\0") if progressive else ("0", b"\0\x3f\0")
    width, height = size or (8 * len(blocks), 8)
    bits, before = "", [128] * len(components)
    for block in blocks:
        for step in (now - then for now, then in zip(block, before, strict=True)):
            length = abs(step).bit_length()
            magnitude = f"{step + (2**length - 1) * (step < 0):0{length}b}" if step else ""
            bits += f"{length:04b}{magnitude}{end_of_block}"
        before = block
    scan = packed([int(bit) for bit in bits + "1" * (-len(bits) % 8)], 1)
    frame = struct.pack(">BHHB", 8, height, width, len(claimed))
    frame += bytes(byte for c in claimed for byte in (c, 0x11, 0))
    tables = bytes(byte for c in components for byte in (c, 0))
    return b"".join(
        [
            b"\xff\xd8",
            jpeg_segment(0xDB, bytes([0] + [8] * 64)),
            jpeg_segment(0xC2 if progressive else 0xC0, frame),
            jpeg_segment(0xC4, bytes([0x00, 0, 0, 0, 12] + [0] * 12 + list(range(12)))),
            jpeg_segment(0xC4, bytes([0x10, 1] + [0] * 15 + [0])),
            jpeg_segment(0xDA, bytes([len(components)]) + tables + band),
            scan.replace(b"\xff", b"\xff\0"),
            b"\xff\xd9",
        ]
    )


TIFF_TAGS = {
    "subfile": (254, LONG),
    "width": (256, LONG),
    "height": (257, LONG),
    "bits": (258, SHORT),
    "compression": (259, SHORT),
    "photometric": (262, SHORT),
    "fill_order": (266, SHORT),
    "description": (270, ASCII),
    "strip_offsets": (273, LONG),
    "orientation": (274, SHORT),
    "channels": (277, SHORT),
    "strip_rows": (278, LONG),
    "strip_bytes": (279, LONG),
    "planar": (284, SHORT),
    "predictor": (317, SHORT),
    "palette": (320, SHORT),
    "tile_width": (322, LONG),
    "tile_height": (323, LONG),
    "tile_offsets": (324, LONG),
    "tile_bytes": (325, LONG),
    "extra": (338, SHORT),
    "format": (339, SHORT),
    "depth": (32997, LONG),
}


def tiff_page(width, height, *blocks, **tags):
    return blocks, {"width": width, "height": height, "bits": 8, "photometric": 1} | tags


def tiff(*pages, order="<"):
    out = bytearray({"<": b"II*\0", ">": b"MM\0*"}[order] + bytes(4))
    link = 4
    for blocks, given in pages:
        kind = "tile" if "tile_width" in given else "strip"
        places = {f"{kind}_offsets": [], f"{kind}_bytes": [len(block) for block in blocks]}
        for block in blocks:
            places[f"{kind}_offsets"].append(len(out))
            out += block
        entries = []
        for name, value in sorted((places | given).items(), key=lambda tag: TIFF_TAGS[tag[0]]):
            code, size = TIFF_TAGS[name]
            values = value if isinstance(value, list | bytes) else [value]
            letter = {ASCII: "B", SHORT: "H", LONG: "I"}[size]
            content = struct.pack(f"{order}{len(values)}{letter}", *values)
            if len(content) > 4:
                out += content
                content = struct.pack(order + "I", len(out) - len(content))
            entries.append(struct.pack(order + "HHI4s", code, size, len(values), content))
        struct.pack_into(order + "I", out, link, len(out))
        out += struct.pack(order + "H", len(entries)) + b"".join(entries) + bytes(4)
        link = len(out) - 4
    return bytes(out)
