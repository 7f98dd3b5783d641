"""Kernels that read UTF-8: which characters occur, where tokens lie, and where breaks lie between them.

Positions are unsigned, which spares each access numba's test for a negative index.
"""

import numpy as np
from numpy.typing import NDArray

from ..kernels import kernel
from .buffers import Buffer, Bytes, Positions
from .characters import ALONE, APOSTROPHE, BREAK, CODE_POINTS, DIGIT, LETTER, MARK, POINT, SPACE
from .instructions import count_ones, trailing_zeros

_ZERO, _ONE, _TWO, _THREE, _FOUR, _EIGHT = (np.uint64(number) for number in (0, 1, 2, 3, 4, 8))
_HIGH_BITS = np.uint64(0x8080808080808080)
# A character's bytes, by the top four bits of its first.
_WIDTHS = np.array([1] * 12 + [2, 2, 3, 4], np.uint64)
_LINE_FEED, _CARRIAGE_RETURN = 10, 13
_BLOCK, _HALF, _LOW_HALF = np.uint64(63), np.uint64(32), np.uint64(0xFFFFFFFF)
_UNSURE = 1 << 32
_WRITTEN_AT_ONCE = 12


def code_points_in(buffer: Buffer) -> NDArray[np.intp]:
    """All of ASCII, and every other code point that occurs."""
    seen = np.zeros(CODE_POINTS, np.bool_)
    seen[:128] = True
    _survey(buffer.data, buffer.eights(), buffer.offsets[-1], seen)
    return np.flatnonzero(seen)


def find_runs(buffer: Buffer, classes: Bytes, shortest: int) -> tuple[Positions, Positions, NDArray[np.int64]]:
    """Each token's start and end, and each row's first token."""
    # A token has a separator, or the three bytes of a Han character, or a row's end. Pages not written cost nothing.
    most = int(buffer.offsets[-1]) // 2 + len(buffer.offsets) + _WRITTEN_AT_ONCE
    starts, ends = np.empty(most, np.uint32), np.empty(most, np.uint32)
    row_starts = np.zeros(len(buffer.offsets), np.int64)
    flags = np.zeros(256, np.uint64)
    flags[:128] = (classes[:128] & (LETTER | DIGIT) != 0) + (classes[:128] & (APOSTROPHE | POINT) != 0) * _UNSURE
    flags[0xC0:] = _UNSURE
    _scan(buffer.data, buffer.offsets, (classes, flags), shortest, (starts, ends, row_starts))
    return starts[: row_starts[-1]], ends[: row_starts[-1]], row_starts


def find_breaks(
    buffer: Buffer, classes: Bytes, starts: Positions, ends: Positions, row_starts: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Whether a break lies before each token. A row's first token has none."""
    breaks = np.zeros(len(starts), np.bool_)
    is_plain = np.zeros(256, np.bool_)
    is_plain[ord(" ") : 128] = classes[ord(" ") : 128] & BREAK == 0
    _scan_gaps(buffer.data, (classes, is_plain), starts, ends, row_starts, breaks)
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


@kernel(forceinline=True)
def _mark_block(data: Bytes, at: np.uint64, flags: NDArray[np.uint64]) -> tuple[np.uint64, np.uint64]:
    """A bit for each of the next 64 bytes that is inside a token, and one for each that needs a closer look."""
    early = late = _ZERO
    for back in range(32):
        early = _TWO * early + flags[data[at + np.uint64(31 - back)]]
        late = _TWO * late + flags[data[at + np.uint64(63 - back)]]
    return early & _LOW_HALF | late << _HALF, early >> _HALF | late & ~_LOW_HALF


@kernel(forceinline=True)
def _write_positions(bits: np.uint64, at: np.uint64, positions: Positions, filled: np.uint64) -> np.uint64:
    """It writes a dozen at a time, needed or not: no processor can guess how many words a block has."""
    total = filled + count_ones(bits)
    while bits:
        for _ in range(_WRITTEN_AT_ONCE):
            positions[filled] = at + trailing_zeros(bits)
            bits &= bits - _ONE
            filled += _ONE
    return total


@kernel(_nrt=False)
def _scan(
    data: Bytes,
    offsets: NDArray[np.int64],
    tables: tuple[Bytes, NDArray[np.uint64]],
    shortest: int,
    tokens: tuple[Positions, Positions, NDArray[np.int64]],
) -> None:
    """Each row goes in blocks of up to 63 bytes, as masks with a bit for each byte."""
    (classes, flags), (starts, ends, row_starts) = tables, tokens
    started = ended = _ZERO
    for row in range(len(offsets) - 1):
        at, stop, was_inside = np.uint64(offsets[row]), np.uint64(offsets[row + 1]), _ZERO
        while at < stop:
            size = min(stop - at, _BLOCK)
            while data[at + size] & 0xC0 == 0x80:
                size -= _ONE
            block = (_ONE << size) - _ONE
            inside, unsure = _mark_block(data, at, flags)
            # Bit i of `follows` says that a token reaches up to byte i.
            follows, alone_starts, alone_ends, unsure = inside << _ONE | was_inside, _ZERO, _ZERO, unsure & block
            while unsure:
                place = trailing_zeros(unsure)
                unsure &= unsure - _ONE
                point, after = _decode(data, at + place)
                kind = classes[point]
                belongs = kind & (LETTER | DIGIT) != 0
                if kind & ALONE:
                    alone_starts |= _ONE << place
                    alone_ends |= _ONE << after - at
                elif not belongs and follows >> place & _ONE:
                    belongs = kind & MARK != 0 or (after < stop and _joins(data, classes, at + place, kind, after))
                follows |= ((_ONE << after - at) - (_ONE << place)) * np.uint64(belongs) << _ONE
            inside, before = follows >> _ONE & block, follows & block
            started = _write_positions(inside & ~before | alone_starts, at, starts, started)
            ended = _write_positions(before & ~inside | alone_ends, at, ends, ended)
            at, was_inside = at + size, follows >> size & _ONE
        ends[ended] = stop
        if shortest > 1:
            started = _drop_short(data, shortest, starts, ends, np.uint64(row_starts[row]), started)
        row_starts[row + 1] = ended = started


@kernel(forceinline=True)
def _joins(data: Bytes, classes: Bytes, at: np.uint64, kind: np.uint8, after: np.uint64) -> bool:
    """Whether a character that follows a token joins it to the next: an apostrophe, or a point between digits."""
    following = classes[_decode(data, after)[0]]
    if kind & POINT and following & DIGIT:
        at -= _ONE
        while data[at] & 0xC0 == 0x80:
            at -= _ONE
        return bool(classes[_decode(data, at)[0]] & DIGIT)
    return bool(kind & APOSTROPHE and following & (LETTER | DIGIT))


@kernel(forceinline=True)
def _drop_short(
    data: Bytes, shortest: int, starts: Positions, ends: Positions, kept: np.uint64, stop: np.uint64
) -> np.uint64:
    """Close up the tokens from `kept` to `stop`, leaving those of `shortest` characters. Returns the new stop."""
    for token in range(kept, stop):
        start, end = starts[token], ends[token]
        last_needed = np.uint64(start) + _WIDTHS[data[start] >> 4]
        for _ in range(2, shortest):
            last_needed = min(last_needed + _WIDTHS[data[last_needed] >> 4], np.uint64(end))
        starts[kept], ends[kept] = start, end
        kept += np.uint64(last_needed < end)
    return kept


@kernel()
def _scan_gaps(
    data: Bytes,
    tables: tuple[Bytes, NDArray[np.bool_]],
    starts: Positions,
    ends: Positions,
    row_starts: NDArray[np.int64],
    breaks: NDArray[np.bool_],
) -> None:
    classes, is_plain = tables
    for row in range(len(row_starts) - 1):
        for token in range(np.uint64(row_starts[row] + 1), np.uint64(row_starts[row + 1])):
            at, stop = np.uint64(ends[token - _ONE]), np.uint64(starts[token])
            # Nearly every gap is a space, or a comma and a space.
            if (stop - at <= _TWO) & is_plain[data[at]] & is_plain[data[stop - _ONE]]:
                continue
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
