"""Element types, by anyn's names and by those that the array libraries share."""

LONG_NAMES = {
    "bool": "bool",
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "bf16": "bfloat16",
    "f8_e4m3": "float8_e4m3fn",
    "f8_e5m2": "float8_e5m2",
}
SHORT_NAMES = {long: short for short, long in LONG_NAMES.items()}

# Those that NumPy and CuPy get from ml_dtypes.
NARROW_FLOATS = ("bf16", "f8_e4m3", "f8_e5m2")

# As the struct module has them.
LETTERS = {
    "bool": "?",
    **{"u8": "B", "u16": "H", "u32": "I", "u64": "Q"},
    **{"i8": "b", "i16": "h", "i32": "i", "i64": "q"},
    **{"f16": "e", "f32": "f", "f64": "d"},
}


def is_float(dtype: str) -> bool:
    return "f" in dtype


class Names(dict[object, str]):
    """anyn's, for "f32", "float32", numpy.float32, torch.float32 and the like."""

    def __missing__(self, dtype: object) -> str:
        name = (getattr(dtype, "__name__", None) or str(dtype)).removeprefix("torch.")
        name = {"float": "f64", "int": "i64"}.get(name) or SHORT_NAMES.get(name, name)
        if name not in LONG_NAMES:
            raise TypeError(f"anyn has no element type {dtype!r}")
        if len(self) >= 256:  # objects that name a type can be made without end
            self.clear()
        self[dtype] = name
        return name


names = Names()
