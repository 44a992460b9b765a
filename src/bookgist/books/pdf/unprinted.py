"""Drops text that is no part of the printed page: hidden text, proof marks, watermarks and ruby."""

import ctypes

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from bookgist.books.pdf.characters import NEW_LINE, NOTHING, Characters, Mask, Numbers, in_ranges, marks_of
from bookgist.books.pdf.pictures import Box, may_be_outlined, picture_boxes

_WHITE = 0.93  # Text this pale shows only on a dark ground.
_FAINT = 0.45  # A stamp is at least this pale, unless it is large.
_LARGE = 1.8  # This many times the usual size makes a stamp large.
_LARGE_IF_SLANTED = 1.2  # The slanted headings of a table are smaller.
_CENTRED = 0.06  # A centred stamp is within this share of the page from its middle.
_LINE_NUMBERS = 5  # Fewer numbers in a margin are no count.
_SLANT = 8  # In degrees. A crooked scan is tilted by less.
_SPECK = 1.5  # In points. Nobody can read type that is lower than this.
_LONGEST_STAMP = 150  # In characters.
_LONGER_SIDE = 900  # In pixels, of a page that is drawn to see whether its text shows.
_LEAST_CHANGE = 10  # Text that shows changes some pixel by this many of 255 shades.
_RUBY_SIZE = 0.65  # Ruby is about half as large as its base.
_RUBY_RISE = 0.6, 1.35  # In ems of the base. An exponent is lower, and the line above is higher.
_HAN = (0x3400, 0x9FFF), (0xF900, 0xFAFF), (0x3005, 0x3007)
_READINGS = (0x61, 0x7A), (0xE0, 0x2D9), (0x3040, 0x312F)  # Pinyin, kana and bopomofo.


def drop_unprinted(page: pdfium.PdfPage, characters: Characters) -> Characters:
    for find in (_outside, _hidden, _stamps, _ruby):
        if characters:
            characters = characters.without(find(page, characters))
    return characters


def _outside(page: pdfium.PdfPage, characters: Characters) -> Mask:
    """Finds the text objects that lie off the page, or on the part of the sheet that is trimmed away."""
    outside = ~_within(characters, page.get_bbox())
    if trim := page.get_trimbox(fallback_ok=False):
        trimmed = ~_within(characters, trim)
        if trimmed.mean() < 0.5:  # Otherwise the box is wrong.
            outside |= trimmed
    return ~np.isin(characters.object, characters.object[~outside]) if outside.any() else outside


def _within(characters: Characters, box: Box) -> Mask:
    left, top, right, bottom = characters.box.T
    inside: Mask = (right > box[0]) & (top > box[1]) & (left < box[2]) & (bottom < box[3])
    return inside


def _hidden(page: pdfium.PdfPage, characters: Characters) -> Mask:
    """Finds text that leaves no ink. The text layer of a scan leaves none either, but it is kept."""
    doubtful = (characters.paleness > _WHITE) | (
        marks_of(characters, "OC") > 0
    )  # A layer may be switched off.
    doubtful = (doubtful | _line_numbers(characters)) & ~characters.unpainted
    hidden = characters.unpainted | (_leave_no_ink(page, characters, doubtful) if doubtful.any() else False)
    if hidden.any():
        shown = ~hidden
        if shown.mean() < 0.5 and may_be_outlined(page):
            return np.zeros_like(hidden)
        for box in picture_boxes(page):
            on_picture = _within(characters, box)
            if (on_picture & ~shown).sum() > (on_picture & shown).sum():
                hidden &= ~on_picture
                characters.unpainted[on_picture & ~shown] = True
    specks = characters.size < _SPECK
    if specks.any() and np.median(characters.size) > _SPECK * 4:
        hidden |= specks & (np.abs(characters.box[:, :2] - characters.box[:, 2:]).max(axis=1) < _SPECK * 1.5)
    return hidden


def _line_numbers(characters: Characters) -> Mask:
    """Finds numbers that count lines in a margin. A proof's are often clipped away or covered."""
    letters = characters.code > ord("9")
    left, right = characters.left, characters.right
    beside: Mask = (right < left[letters].min(initial=np.inf)) | (left > right[letters].max(initial=-np.inf))
    if np.count_nonzero(beside) >= _LINE_NUMBERS:
        texts = (characters.text(start, end) for start, end in characters.stretches(beside))
        steps = np.diff([int(text) for text in texts if text.isdecimal() and len(text) < 5])
        if ((steps == 1) | (steps == 5)).sum() >= max(_LINE_NUMBERS - 1, len(steps) * 0.7):
            return beside
    return np.zeros_like(beside)


def _leave_no_ink(page: pdfium.PdfPage, characters: Characters, doubtful: Mask) -> Mask:
    """Draws the page with and without the doubtful text objects, and finds those that change nothing."""
    objects = np.unique(characters.object[doubtful]).tolist()
    left, _, _, top = page.get_bbox()
    scale = _LONGER_SIDE / max(*page.get_size(), 1)
    page.set_rotation(0)  # Pixels then count in the same directions as the boxes do.

    def draw() -> Numbers:
        bitmap = page.render(scale=scale, grayscale=True, draw_annots=False)
        shades: Numbers = bitmap.to_numpy().reshape(bitmap.height, bitmap.width).astype(np.int16)
        return shades

    with_text = draw()
    for address in objects:
        handle = ctypes.cast(address, raw.FPDF_PAGEOBJECT)
        raw.FPDFTextObj_SetTextRenderMode(handle, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
    ground = draw()
    changed = np.abs(with_text - ground) > _LEAST_CHANGE
    pixels = ((characters.box[doubtful] - (left, top, left, top)) * (scale, -scale, scale, -scale)).clip(0)
    showing = set()
    shades = characters.paleness[doubtful] * 255
    for address, shade, (x0, y0, x1, y1) in zip(
        characters.object[doubtful].tolist(), shades, pixels.astype(int).tolist(), strict=True
    ):
        area = np.s_[y0 : y1 + 1, x0 : x1 + 1]
        # White text nicks the black text that it lies on, but it cannot be read there.
        if (
            address not in showing
            and changed[area].any()
            and abs(np.percentile(ground[area], 75) - shade) > _LEAST_CHANGE
        ):
            showing.add(address)
    return doubtful & ~np.isin(characters.object, list(showing))


def _stamps(page: pdfium.PdfPage, characters: Characters) -> Mask:
    """Finds watermarks, and notices that run up the margin."""
    stamps: Mask = np.zeros(len(characters), bool)
    size, angle, left, right = characters.size, characters.angle, characters.left, characters.right
    upright = angle < _SLANT
    if not upright.any():
        return np.full(len(characters), len(characters) < _LONGEST_STAMP)
    if upright.all() and size.max() < size.min() * _LARGE:
        return stamps
    usual, faint = np.median(size[upright]), characters.paleness > _FAINT
    sideways = np.abs(angle - 90) < _SLANT
    slanted = ~upright & ~sideways & (angle < 180 - _SLANT)
    stamps[slanted & (faint | (size > usual * _LARGE_IF_SLANTED))] = True
    in_margin = sideways & ((right < left[upright].min()) | (left > right[upright].max()))
    if in_margin.sum() < min(_LONGEST_STAMP, upright.sum() / 2):
        stamps[in_margin] = True
    large = size >= usual * _LARGE
    for start, end in characters.stretches(large & ~stamps & ~characters.unpainted):
        if 4 <= end - start < _LONGEST_STAMP:
            is_behind = (
                faint[start]
                and size[start] > usual * _LARGE * 2
                and _is_centred(page, characters.box[start:end])
            )
            stamps[start:end] = is_behind or _lies_across(characters, start, end, ~large)
    return stamps


def _is_centred(page: pdfium.PdfPage, boxes: Numbers) -> bool:
    corners, edges = boxes.reshape(-1, 2), np.reshape(page.get_bbox(), (2, 2))
    middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
    return bool((np.abs(middle - edges.mean(axis=0)) < (edges[1] - edges[0]) * _CENTRED).all())


def _lies_across(characters: Characters, start: int, end: int, others: Mask) -> bool:
    """Whether other text runs through the middle of these characters, and is darker or far longer."""
    boxes, em = characters.box[start:end], characters.size[start]
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    (left, bottom), (right, top) = centres.min(axis=0) - em * 0.15, centres.max(axis=0) + em * 0.15
    crossed = others & _within(characters, (left, bottom, right, top))
    if characters.paleness[start] > _FAINT:
        return bool(crossed.sum() > end - start)
    return bool(crossed.sum() > (end - start) * 3 and others.sum() > _LONGEST_STAMP * 2)


def _ruby(page: pdfium.PdfPage, characters: Characters) -> Mask:
    """Finds the readings that are printed in small type above Chinese characters."""
    ruby = np.zeros(len(characters), bool)
    if characters.is_plain or not (han := in_ranges(characters.code, _HAN)).any():
        return ruby
    size, baseline, left, right = characters.size, characters.baseline, characters.left, characters.right
    small = in_ranges(characters.code, _READINGS) & (size < size[han].max() * _RUBY_SIZE)
    for start, end in characters.stretches(small):
        rise = (baseline[start] - baseline) / size
        below = han & (rise > _RUBY_RISE[0]) & (rise < _RUBY_RISE[1]) & (size[start] < size * _RUBY_SIZE)
        below &= (left < right[end - 1]) & (right > left[start])
        # Small type with other characters beside it is a line of its own, such as a subtitle.
        beside = [
            at
            for at in (start - 1, end)
            if 0 <= at < len(characters) and baseline[at] == baseline[start] and size[at] == size[start]
        ]
        ruby[start:end] = below.any() and not beside
    after = ruby[:-1] & ~ruby[1:]
    characters.before[1:][after & (characters.before[1:] != NEW_LINE)] = NOTHING
    return ruby
