"""Keeps drawings, so that an unchanged rerun never imports Matplotlib."""

import base64
import hashlib
from dataclasses import dataclass

from ...engine.store import Missing, Store
from ...version import code_version
from .chart import Chart


@dataclass(frozen=True)
class Drawing:
    svg: str
    pdf: bytes


def drawing_of(chart: Chart, store: Store) -> Drawing:
    key = hashlib.sha256(f"{code_version()} {chart!r}".encode()).hexdigest() + ".chart"
    try:
        svg, pdf = store.get(key)
    except Missing:
        from .draw import draw

        svg, raw = draw(chart)
        pdf = base64.b64encode(raw).decode()
        store.put(key, (svg, pdf))
    return Drawing(svg, base64.b64decode(pdf))
