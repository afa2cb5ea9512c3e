# SPDX-License-Identifier: MIT
"""`print`, `save` and `x` for every type and layout, against NumPy and the formats' definitions."""

import re

import numpy as np
import pytest

from command import write
from debugger import debug

ROWS = 32


def minifloat(exponent_bits, fraction_bits, bias, nan=None):
    def decode(codes):
        codes = codes.astype(int)
        magnitude = codes % 2**(exponent_bits + fraction_bits)
        exponent, fraction = np.divmod(magnitude, 2**fraction_bits)
        value = (fraction / 2**fraction_bits + (exponent > 0)) * 2.0**(exponent.clip(1) - bias)
        return np.where(magnitude == nan, np.nan, np.where(codes == magnitude, value, -value))
    return decode


def hif8(code):
    """By its prefix code, which gives the exponent's width."""
    bits = f"{code:08b}"
    sign = -1 if bits[0] == "1" else 1
    if bits[1:] in ("0000000", "1101111"):
        return sign * np.inf if code & 0x7f else np.nan if code else 0.0
    for prefix, width in ("11", 4), ("10", 3), ("01", 2), ("001", 1), ("0001", 0):
        if bits[1:].startswith(prefix):
            field, fraction = bits[1 + len(prefix):][:width], bits[1 + len(prefix) + width:]
            exponent = int("1" + field[1:], 2) * (-1 if field[0] == "1" else 1) if width else 0
            return sign * int("1" + fraction, 2) * 2.0**(exponent - len(fraction))
    return sign * 2.0**(code % 8 - 23)


def view(name, shift=0):
    """The code is the high bits of a type that NumPy has."""
    return lambda codes: (codes.astype(f"u{np.dtype(name).itemsize}")
                          * np.array(2**shift, f"u{np.dtype(name).itemsize}")).view(name)


# The bits of an element, those that it uses, how they are read, and the type that is saved.
TYPES = {
    "FP64": (64, -1, view("f8"), "f8"),
    "FP32": (32, -1, view("f4"), "f4"),
    "TF32": (32, -1 << 13, view("f4"), "f4"),
    "HF32": (32, -1 << 12, view("f4"), "f4"),
    "FP16": (16, -1, view("f2"), "f2"),
    "BF16": (16, -1, view("f4", 16), "f4"),
    "HiF8": (8, -1, np.vectorize(lambda code: hif8(int(code)), "d"), "f4"),
    "E4M3": (8, -1, minifloat(4, 3, 7, nan=127), "f4"),
    "E5M2": (8, -1, view("f2", 8), "f4"),
    "E3M2": (8, 63, minifloat(3, 2, 3), "f4"),
    "E2M3": (8, 63, minifloat(2, 3, 1), "f4"),
    "E2M1X2": (4, -1, minifloat(2, 1, 1), "f4"),
    "E1M2X2": (4, -1, minifloat(1, 2, 1), "f4"),
    "HiF4X2": (4, -1, minifloat(1, 2, 1), "f4"),
    "E8M0": (8, -1, lambda codes: np.where(codes == 255, np.nan, 2.0**(codes - 127.0)), "f4"),
    "S4X2": (4, -1, lambda codes: (codes.astype(int) + 8) % 16 - 8, "i1"),
    "U4X2": (4, -1, view("u1"), "u1"),
    **{f"{letter}{bits}": (bits, -1, view(f"{kind}{bits // 8}"), f"{kind}{bits // 8}")
       for letter, kind in ("Si", "Uu") for bits in (8, 16, 32, 64)},
}


def parse(words, saved):
    """Text must give each value back exactly, when it is read as FP32 or FP64."""
    if saved[0] != "f":
        return np.array([int(word) for word in words], saved)
    return np.array([np.float64(word) if saved == "f8" else np.float32(word) for word in words])


def assert_same(found, expected):
    np.testing.assert_array_equal(found, expected)
    assert ((np.signbit(found) == np.signbit(expected)) | np.isnan(expected)).all()


@pytest.mark.parametrize("layout", ["ND", "DN", "ZN", "NZ"])
@pytest.mark.parametrize("name", TYPES)
@np.errstate(invalid="ignore")
def test_every_type_and_layout(name, layout):
    bits, used, decode, saved = TYPES[name]
    columns = 512 // bits  # two fractals each way
    random = np.random.default_rng(bits)
    codes = (random.permutation(ROWS * columns) if bits <= 8 else
             random.integers(0, 2**bits, ROWS * columns, "u8")).astype("u8")
    codes = (codes & np.uint64(used % 2**bits)).reshape(ROWS, columns)
    stored = codes[:, ::2] + 16 * codes[:, 1::2] if bits == 4 else codes
    np.save("in.npy", stored.astype(f"u{max(bits // 8, 1)}"))
    expected = decode(codes).astype(saved)
    write("load.s", f"BSTART.TLOAD {name}; B.DATR {'NORM' if layout == 'ND' else 'ND2' + layout}\n"
                    f"B.DIM LB0, {columns - 1}; B.DIM LB1, {ROWS - 1}; B.DIM LB2, {columns}\n"
                    "B.IOR a0, a1; B.IOT mask=1111, last, ->U<2KB>; BSTOP\n")
    output = debug(["load.s", "in.npy", 64], "run", "print U#1", "print u#1[17:19, 3:-1]",
                   "print U#1[30, 5]", "save U#1 all.npy", "save U#1[-1] row.npy",
                   f"x/{columns}{name} a0 + 64")
    valid = expected[:-1, :-1]

    assert f"U#1 = {name} {ROWS - 1}x{columns - 1} of {ROWS}x{columns}, {layout}," in output
    whole, part = (parse(re.findall(r"[-+.\w]+", text), saved)
                   for text in re.findall(r"\[\[.*?\]\]", output, re.S))
    assert_same(whole.reshape(valid.shape), valid)
    assert_same(part.reshape(2, -1), valid[17:19, 3:-1])
    assert_same(parse(re.findall(r"U#1\[30, 5\] = (.*)", output), saved), valid[30, 5:6])
    assert np.load("all.npy").dtype == saved
    assert_same(np.load("all.npy"), valid)
    assert_same(np.load("row.npy"), valid[-1:])
    assert_same(parse(" ".join(re.findall(r"^0x\w+:(.*)", output, re.M)).split(), saved),
                expected[1])


def test_a_predicate():
    x = np.random.default_rng(1).integers(-1, 2, (3, 16), "i2")
    np.save("in.npy", x)
    shape = "C.B.DIMI 11, ->LB0; C.B.DIMI 3, ->LB1; C.B.DIMI 16, ->LB2\n"
    write("compare.s",
          f"BSTART.TLOAD S16; {shape}B.IOR a0, a1; B.IOT mask=1111, last, ->T<128B>\n"
          f"BSTART.VEC TCMPS, S16; B.DATR GT; {shape}B.IOT T#1, mask=1111, last, ->T<128B>; BSTOP")
    output = debug(["compare.s", "in.npy", 32], "run", "print T#1", "save T#1 out.npy")
    assert np.load("out.npy").dtype == bool and (np.load("out.npy") == (x[:, :11] > 0)).all()
    assert "predicate 3x11" in output
    assert str((x[:, :11] > 0).astype(int).tolist()).replace("], ", "],\n ") in output


def test_a_number_has_no_more_digits_than_it_needs():
    np.save("in.npy", np.array([0.1, 100, -0.0, 1e20, 2**-149, 1 / 3, -np.inf, np.nan], "f4"))
    assert re.sub(r"0x\w+:", "", debug(["add.s", "in.npy"], "x/8 a0")).split() == [
        "0.1", "100", "-0", "1e+20", "1e-45", "0.33333334", "-inf", "nan"]


@pytest.mark.parametrize("command, shown", [
    ("p a0", "a0 = -2 (0xfffffffffffffffe)"),
    ("p/x $a1", "$a1 = 0x000000003fc00000"),
    ("p/f a1", "a1 = 1.5"),
    ("p/BF16 r3 >> 16", "r3 >> 16 = 1.5"),
    ("p/ub A0", "A0 = 254"),
    ("p 2 + 3 * (a0 - 1) % 5 << 1", "2 + 3 * (a0 - 1) % 5 << 1 = -4 (0xfffffffffffffffc)"),
    ("p a0 < 0 && ~a0 == 1", "a0 < 0 && ~a0 == 1 = 1 (0x1)"),
    ("p $t#1", "$t#1 = 9 (0x9)"),
    ("p s3", "s3 = 5 (0x5)"),
])
def test_registers(command, shown):
    write("in.s", "BSTART.STD\naddi zero, 9, ->t\naddi zero, 5, ->s3\nBSTOP\n")
    assert debug(["in.s", -2, 0x3fc00000], "run", command).splitlines()[-1] == shown
