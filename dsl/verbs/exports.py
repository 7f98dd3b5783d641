"""Files for other programs."""

import posixpath
import re
import unicodedata

from ..diagnostics import listing
from ..kinds import Choice, Instance, Text
from ..spec import Node, Output, TableNode, arg, verb
from .sources import stays_inside

TABLE_ENDINGS = (".csv", ".xlsx", ".parquet", ".dta")
MATRIX_ENDING = ".mtx"
_RESERVED = ("results.csv", "cells.csv", "report.html", "figures", "tables")
_UNPORTABLE = re.compile(r'[<>:"|?*\\\x00-\x1f]|(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d)[./]|[. ]/', re.IGNORECASE)


@verb("export")
class Export(Output):
    """Writes a table or a matrix into the output folder.

    A table goes to `.csv`, `.xlsx`, `.parquet` or `.dta`. A `dtm()` goes to `.mtx`, with its rows' and terms' names in
    `.rows.txt` and `.terms.txt` beside it. In `.csv`, text that a spreadsheet would run as a formula gets a leading
    apostrophe; the other formats keep text as it is.
    """

    data: Node = arg(Instance(Node), "A table, or a `dtm()`.", name="x")
    path: str = arg(Text(), "The file's name. Its ending gives the format.")
    cells: str = arg(Choice("primary", "all"), '`"all"` stacks the grid\'s cells, under a column `cell`.', '"primary"')

    @property
    def ending(self) -> str:
        return posixpath.splitext(self.path)[1].lower()

    def output_name(self) -> str:
        """As Windows and macOS compare names."""
        return unicodedata.normalize("NFC", posixpath.normpath(self.path)).casefold()

    def check(self) -> None:
        if not stays_inside(self.path) or _UNPORTABLE.search(self.path.removeprefix("./")):
            hint = 'write a name that every system allows, such as "scores.csv" or "data/scores.csv"'
            self.fail("`path` must name a file inside the output folder", hint, "path")
        if (first := self.output_name().partition("/")[0]) in _RESERVED:
            self.fail(f"every run writes its own `{first}`", "choose another name", "path")
        if self.ending not in (*TABLE_ENDINGS, MATRIX_ENDING):
            hint = f"end it in one of {listing(TABLE_ENDINGS)}, or in `{MATRIX_ENDING}` for a matrix"
            self.fail(f'"{self.path}" names no format that can be written', hint, "path")
        if self.ending != MATRIX_ENDING and not isinstance(self.data, TableNode):
            self.fail(f"`{self.ending}` is for a table, not {self.data.noun}", "make one with `tidy()`", "x")
        if self.ending == MATRIX_ENDING and self.data.verb != "dtm":
            self.fail(f"`{MATRIX_ENDING}` is for a `dtm()`", f"a table goes to {listing(TABLE_ENDINGS)}", "x")
        if self.ending == MATRIX_ENDING and self.cells == "all":
            self.fail("matrices cannot be stacked", 'export `tidy()` of it, with `cells = "all"`', "cells")
