# SPDX-License-Identifier: MIT
class Exporter:
    """Has the buffer of whatever the method _buffer_source() gives."""

    def __buffer__(self, flags: int, /) -> memoryview: ...

def wrap(owner: object, address: int, code: int, bits: int, shape_and_strides: tuple[int, ...],
         versioned: bool, read_only: bool, copied: bool, /) -> object:
    """A DLPack capsule for host memory, which keeps `owner` until its consumer is done."""

def unwrap(capsule: object, /) -> tuple[
        object, int, int, tuple[int, int, int], tuple[int, ...], tuple[int, ...] | None, bool]:
    """Consumes a capsule.

    Gives what now owns the memory, its address, the device's type, the element's code, bits and
    lanes, the shape, the strides in elements, and whether it is read-only.
    """
