"""Kernels that read UTF-8: which characters occur, where tokens lie, and where breaks lie between them.

Positions are unsigned, which spares each access numba's test for a negative index.
"""

import numpy as np
from numpy.typing import NDArray

from ..kernels import kernel
from .buffers import Buffer, Bytes, Positions
from .characters import ALONE, APOSTROPHE, BREAK, CODE_POINTS, DIGIT, LETTER, MARK, POINT, SPACE

_ZERO, _ONE, _TWO, _THREE, _FOUR, _EIGHT = (np.uint64(number) for number in (0, 1, 2, 3, 4, 8))
_HIGH_BITS = np.uint64(0x8080808080808080)
# A character's bytes, by the top four bits of its first.
_WIDTHS = np.array([1] * 12 + [2, 2, 3, 4], np.uint64)
_LINE_FEED, _CARRIAGE_RETURN = 10, 13


def code_points_in(buffer: Buffer) -> NDArray[np.intp]:
    """All of ASCII, and every other code point that occurs."""
    seen = np.zeros(CODE_POINTS, np.bool_)
    seen[:128] = True
    _survey(buffer.data, buffer.eights(), buffer.offsets[-1], seen)
    return np.flatnonzero(seen)


def find_runs(buffer: Buffer, classes: Bytes, shortest: int) -> tuple[Positions, Positions, NDArray[np.int64]]:
    """Each token's start and end, and each row's first token."""
    # A token has a separator, or the three bytes of a Han character, or a row's end. Pages not written cost nothing.
    most = int(buffer.offsets[-1]) // 2 + len(buffer.offsets)
    starts, ends = np.empty(most, np.uint32), np.empty(most, np.uint32)
    row_starts = np.zeros(len(buffer.offsets), np.int64)
    edges = np.empty(int(np.diff(buffer.offsets).max(initial=0)) + 4, np.uint32)
    _scan(buffer.data, buffer.offsets, classes, shortest, edges, (starts, ends, row_starts))
    return starts[: row_starts[-1]], ends[: row_starts[-1]], row_starts


def find_breaks(
    buffer: Buffer, classes: Bytes, starts: Positions, ends: Positions, row_starts: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Whether a break lies before each token. A row's first token has none."""
    breaks = np.zeros(len(starts), np.bool_)
    _scan_gaps(buffer.data, classes, starts, ends, row_starts, breaks)
    return breaks


@kernel(forceinline=True)
def _decode(data: Bytes, at: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The code point at a position, and the position after it."""
    first = data[at]
    if first < 0x80:
        return np.uint64(first), at + _ONE
    second = data[at + _ONE] & 0x3F
    if first < 0xE0:
        return np.uint64((first & 0x1F) << 6 | second), at + _TWO
    third = data[at + _TWO] & 0x3F
    if first < 0xF0:
        return np.uint64((first & 0x0F) << 12 | second << 6 | third), at + _THREE
    return np.uint64((first & 0x07) << 18 | second << 12 | third << 6 | data[at + _THREE] & 0x3F), at + _FOUR


@kernel()
def _survey(data: Bytes, eights: NDArray[np.uint64], size: int, seen: NDArray[np.bool_]) -> None:
    at = np.uint64(0)
    while at < np.uint64(size):
        stop = at + _EIGHT
        if eights[at] & _HIGH_BITS:
            while at < stop:
                point, at = _decode(data, at)
                seen[point] = True
        else:
            at = stop


@kernel(_nrt=False)
def _find_edges(data: Bytes, first: np.uint64, stop: np.uint64, classes: Bytes, edges: Positions) -> np.uint64:
    """Writes each token's start and end in turn, and returns how many of those there are."""
    found, was_inside, last = _ZERO, _ZERO, classes[0]
    # Byte by byte, so that reading one need not wait for the last one's width.
    for at in range(first, stop):
        kind = classes[data[at]]
        inside = np.uint64(kind & (LETTER | DIGIT) != 0)
        if data[at] >= 0x80 or kind & (APOSTROPHE | POINT):
            if data[at] & 0xC0 == 0x80:
                continue
            point, after = _decode(data, np.uint64(at))
            kind = classes[point]
            inside = np.uint64(kind & (LETTER | DIGIT) != 0)
            if kind & ALONE:
                edges[found] = at
                found += was_inside
                edges[found], edges[found + _ONE] = at, after
                found, was_inside = found + _TWO, _ZERO
            elif was_inside and kind & MARK:
                inside = _ONE
            elif was_inside and kind & (APOSTROPHE | POINT) and after < stop:
                joins = (LETTER | DIGIT) if kind & APOSTROPHE else last & DIGIT
                inside = np.uint64(classes[_decode(data, after)[0]] & joins != 0)
        # Arithmetic, not a branch: no processor can guess where a word ends.
        edges[found] = at
        found += inside ^ was_inside
        was_inside, last = inside, kind
    edges[found] = stop
    return found + was_inside


@kernel(_nrt=False)
def _scan(
    data: Bytes,
    offsets: NDArray[np.int64],
    classes: Bytes,
    shortest: int,
    edges: Positions,
    tokens: tuple[Positions, Positions, NDArray[np.int64]],
) -> None:
    starts, ends, row_starts = tokens
    found = _ZERO
    for row in range(len(offsets) - 1):
        count = _find_edges(data, np.uint64(offsets[row]), np.uint64(offsets[row + 1]), classes, edges)
        for token in range(count >> _ONE):
            start, end = edges[_TWO * token], edges[_TWO * token + _ONE]
            last_needed = np.uint64(start)
            for _ in range(1, shortest):
                last_needed = min(last_needed + _WIDTHS[data[last_needed] >> 4], np.uint64(end))
            starts[found], ends[found] = start, end
            found += np.uint64(last_needed < end)
        row_starts[row + 1] = found


@kernel()
def _scan_gaps(
    data: Bytes,
    classes: Bytes,
    starts: Positions,
    ends: Positions,
    row_starts: NDArray[np.int64],
    breaks: NDArray[np.bool_],
) -> None:
    for row in range(len(row_starts) - 1):
        for token in range(np.uint64(row_starts[row] + 1), np.uint64(row_starts[row + 1])):
            at, stop = np.uint64(ends[token - _ONE]), np.uint64(starts[token])
            line_ends = 0
            while at < stop:
                point, at = _decode(data, at)
                if point == _LINE_FEED or (point == _CARRIAGE_RETURN and data[at] != _LINE_FEED):
                    line_ends += 1
                elif not classes[point] & SPACE:
                    line_ends = 0
                if classes[point] & BREAK or line_ends == 2:
                    breaks[token] = True
                    break
