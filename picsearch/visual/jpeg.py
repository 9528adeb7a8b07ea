"""JPEG's markers, as far as they tell a file that lacks only its end marker from one that is cut off."""

import re
from contextlib import suppress

START, SCAN, END = b"\xff\xd8", b"\xff\xda", b"\xff\xd9"
FRAME = re.compile(rb"\xff[\xc0-\xc2]")
RESTARTS = [bytes((0xFF, 0xD0 + number)) for number in range(8)]  # a decoder may skip to the next of these
FILLERS = (b"\x00" * 256, b"\xfe" * 256)  # unlike each other, and with no marker in them
COEFFICIENTS = 64


def has_all_scans(jpeg: bytes) -> bool:
    """Whether the scans of the last frame announce each coefficient of each colour, down to its last bit."""
    frame, announced = FRAME.split(jpeg)[-1], 0
    with suppress(IndexError, ValueError):  # cut within a header
        for scan in frame.split(SCAN)[1:]:
            colours = scan[2]
            first, last, bits = scan[3 + 2 * colours : 6 + 2 * colours]
            announced += 0 if bits % 16 else colours * (last - first + 1)
        return announced >= COEFFICIENTS * frame[7]
    return False


def with_fillers(jpeg: bytes) -> list[bytes]:
    """The file with each filler after it, and then the end marker."""
    return [filler.join([jpeg, *RESTARTS, END]) for filler in FILLERS]
