"""Making the files that hold several arrays."""

import io
import json
import struct
import zipfile

from arrays import pack


def npz(members, compression=zipfile.ZIP_STORED, zip64=False):
    """`members` maps whole names, suffix included, to contents."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", compression) as archive:
        for name, content in members.items():
            with archive.open(name, "w", force_zip64=zip64) as member:
                member.write(content)
    return out.getvalue()


def with_json_header(header, data=b""):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def entry(dtype, shape, start, end):
    return {"dtype": dtype, "shape": shape, "data_offsets": [start, end]}


def safetensors(tensors):
    """`tensors` maps names to (dtype, values). The header lists them against their order."""
    header, data = {}, b""
    for name, (dtype, values) in tensors.items():
        start, data = len(data), data + pack(values, dtype)
        header[name] = entry(dtype.upper(), [len(values)], start, len(data))
    return with_json_header({"__metadata__": {"a": "b"}} | dict(reversed(header.items())), data)


def index(weight_map):
    return json.dumps({"metadata": {}, "weight_map": weight_map}).encode()
