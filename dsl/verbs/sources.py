"""Where tables come from."""

import re
from pathlib import PureWindowsPath

from ..column_kinds import OneColumn
from ..diagnostics import listing
from ..expression import Column
from ..kinds import AnyVector, Choice, Either, Flag, Instance, Paths, Text, Texts, Whole
from ..selection import HOLDOUT, protect
from ..shape import ColumnError, Shape, Shapes
from ..spec import Constant, Spec, TableNode, arg, dots, optional, parameters, verb
from ..values import DataPath, Named, Value, Vector

DOC_ID = "doc_id"
# Among the names that a file's header gives, this one says that its rows may bring more.
MORE_COLUMNS = ""


def stays_inside(path: str) -> bool:
    """Whether a path names something within the folder that it starts from, on any system."""
    parts = re.split(r"[/\\]", path.removeprefix("./"))
    return not PureWindowsPath(path).anchor and "\0" not in path and all(part.strip(". ") for part in parts)


def check_encoding(node: Spec, encoding: str) -> None:
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        node.fail(
            f'there is no encoding "{encoding}"', 'common ones are "utf-8", "windows-1252" and "utf-16"', "encoding"
        )


class Reader(TableNode):
    """The arguments that `read()` and `corpus()` share."""

    label_column: str | None = optional(
        Text(), "A new column for each row's file: its name in the vector, or else its path.", name=".id"
    )
    sheet: str | int | None = optional(
        Either(Text(), Whole(least=1)), "A workbook's sheet, by name or position. By default, the first."
    )
    encoding: str = arg(Text(), 'The encoding of a text file, such as `"windows-1252"` or `"utf-16"`.', '"utf-8"')
    delim: str | None = optional(Text(), "The separator. By default it is found: a comma, tab, semicolon or bar.")
    skip: int | None = optional(Whole(least=0), "How many lines stand above the header. By default they are found.")
    pending: bool = arg(
        Flag(), "The data are not collected yet. While they are absent, the steps that need them wait.", "FALSE"
    )
    quote: str | None = optional(Choice('"', ""), '`""` for a file that quotes no cell, so that every `"` is text.')
    na: tuple[str, ...] | None = optional(Texts(), 'Further spellings of a missing value, such as `c(".", "N/A")`.')
    decimal: str | None = optional(
        Choice(".", ","), "The decimal mark. By default a point, or either in a file separated by semicolons."
    )

    def check(self) -> None:
        check_encoding(self, self.encoding)
        if self.delim is not None and (len(self.delim) != 1 or not self.delim.isascii() or self.delim in '"\r\n\0'):
            self.fail("`delim` must be one ASCII character, not a quote or a line end", r'a tab is "\t"', "delim")
        if self.label_column == "":
            self.fail("`.id` must name a column", 'write `.id = "file"`', ".id")
        protect(self, self.span_of(".id"), [self.label_column or ""])
        if any(not path.path or "\0" in path.path for path in self.files()):
            self.fail("a path is empty, or holds a zero character")

    def may_wait(self) -> bool:
        return self.pending

    def file_part(self) -> object:
        # A position may be any name, so only sheets that are named are known to differ.
        return self.sheet if isinstance(self.sheet, str) else None

    def shape_of_files(self, shapes: Shapes) -> Shape:
        names = shapes.peek(self)
        return Shape(tuple(name for name in names if name != MORE_COLUMNS), open=MORE_COLUMNS in names)


class _ReadFirst(TableNode):
    """A dataclass lists the fields of its last base first, and these must come before the shared ones."""

    path: tuple[Named[DataPath], ...] = arg(Paths(), "A file, a folder, a glob, or a vector of them.")


@verb("read")
class Read(Reader, _ReadFirst):
    """A table from CSV, TSV or JSON Lines (each also gzipped), xlsx, Parquet or Stata files.

    Several files are stacked by column name. A column's type comes from all its values, and nothing is lost: `007`
    keeps its zeros, and in a column of text `NA` is a word. The separator and any titles above the header are found.
    """

    def shape(self, shapes: Shapes) -> Shape:
        return self.shape_of_files(shapes)


class _CorpusFirst(TableNode):
    source: TableNode | tuple[Named[DataPath], ...] = arg(
        Either(Paths(), Instance(TableNode)), "What `read()` takes, `.txt` or `.html` files, or a table.", name="x"
    )
    text: Column = arg(OneColumn(), "The column of text, which keeps its name.", "text")
    id: Column | None = optional(OneColumn(), "The column that names each document.")


@verb("corpus")
class Corpus(Reader, _CorpusFirst):
    """A table with a column of text, and a `doc_id` for each row.

    A `.txt` or `.html` file is one document. `doc_id` is the `id` column, else a column already of that name, else a
    text file's name without its ending, else the row number. An empty document keeps its row, with the text `""`.
    """

    def check(self) -> None:
        super().check()
        if self.text.name == DOC_ID or self.label_column in (DOC_ID, self.text.name):
            self.fail("`doc_id`, the text and `.id` must be different columns", "give one of them another name")
        if not isinstance(self.source, TableNode):
            return
        for parameter in parameters(Reader):
            if parameter.name in self.origin.written:
                hint = "give it to the `read()` that makes the table"
                self.fail(
                    f"`{parameter.name}` is for files, and this corpus is made from a table", hint, parameter.name
                )

    def check_columns(self, shapes: Shapes) -> None:
        given = self._given(shapes)
        if "text" not in self.origin.written and self.text.name not in given.columns and not given.open:
            hint = f"name it with `text =`; the columns are {listing(given.columns, 20)}"
            raise ColumnError("no column is called `text`, so which has the text?", hint)
        given.require(*self.find(Column))

    def shape(self, shapes: Shapes) -> Shape:
        given = self._given(shapes)
        return Shape((DOC_ID,), self.text.name, given.open).adding(*given.columns, self.text.name)

    def _given(self, shapes: Shapes) -> Shape:
        return shapes.of(self.source) if isinstance(self.source, TableNode) else self.shape_of_files(shapes)


@verb("tibble")
class Tibble(TableNode):
    """A small table written in place: `tibble(chair = c("Volcker", "Greenspan"), since = c(1979, 1987))`."""

    columns: tuple[Named[Vector], ...] = dots(
        AnyVector(), "A vector for each column, all of one length. A single value is repeated.", names="required"
    )

    @property
    def height(self) -> int:
        return next((len(column.value.values) for column in self.columns if len(column.value.values) != 1), 1)

    def check(self) -> None:
        if not self.columns:
            self.fail("`tibble()` needs a column", "write `tibble(a = c(1, 2))`")
        # As in a file, a column `.holdout` is one like any other.
        protect(self, self.span_of(), (column.name for column in self.columns if column.name != HOLDOUT))
        seen = set()
        for column in self.columns:
            if column.name in seen:
                self.fail(f"the column `{column.name}` is given twice", "remove or rename one")
            seen.add(column.name)
            if (length := len(column.value.values)) not in (1, self.height):
                cause = f"the column `{column.name}` has {length:,} values, and an earlier one has {self.height:,}"
                self.fail(cause, "give each column the same number of values, or a single one")

    def shape(self, shapes: Shapes) -> Shape:
        return Shape(tuple(column.name for column in self.columns))


_DATA_ENDINGS = (
    ".csv", ".tsv", ".tab", ".dat", ".txt", ".json", ".jsonl", ".ndjson", ".parquet", ".pq", ".xlsx", ".dta",
    ".html", ".htm", ".dic", ".cat", ".yml", ".yaml",
)  # fmt: skip


@verb("download")
class Download(Constant):
    """A path to a file that is fetched once, if it is absent, and never again.

    An error page or a transfer that was cut short is never saved.
    """

    url: str = arg(Text(), "The address, which starts with `https://` or `http://`.")
    path: str = arg(Text(), "Where to keep the file, inside the data folder.")

    def value(self) -> Value:
        if not re.match(r"https?://[^/]", self.url, re.IGNORECASE):
            self.fail("`url` must start with https:// or http://", "read a file on this machine by its path", "url")
        if not stays_inside(self.path):
            hint = 'write a relative path without `..`, such as "raw/speeches.csv"'
            self.fail("`path` must name a file inside the data folder", hint, "path")
        path = self.path.replace("\\", "/")
        # Another name could be one that Python, R, git or an editor would run.
        if not path.lower().removesuffix(".gz").endswith(_DATA_ENDINGS) or re.search(r"(?:^|/)\.[^/]", path):
            hint = f"end it in one of {listing(_DATA_ENDINGS, 20)}, and start no part of it with a dot"
            self.fail("`path` must be the name of a data file", hint, "path")
        return DataPath(path, url=self.url)


@verb("system.file")
class SystemFile(Constant):
    """A path or glob inside an installed Python package, which is found without being imported."""

    path: str = arg(Text(), "The path, from the package's own folder.")
    package: str = arg(Text(), "The package, by the name under which it is imported.")

    def value(self) -> Value:
        if not self.package.isidentifier():
            hint = "give the name that `import` takes, and put any folder within it in `path`"
            self.fail(f'"{self.package}" is not the name of a package', hint, "package")
        if not stays_inside(self.path.rstrip("/")):
            self.fail("`path` must stay inside the package", "write a relative path without `..`", "path")
        return DataPath(self.path, package=self.package)
