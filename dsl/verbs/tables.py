"""dplyr's verbs for one table."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..column_kinds import Columns, Expression, ExpressionOrNull, OneColumn
from ..diagnostics import Span, mistake
from ..expression import Apply, Column, Expr, Literal
from ..functions import FUNCTIONS
from ..kinds import Flag, Instance, Text
from ..selection import HOLDOUT, Selector, Selectors, distinct_names, marks, protect, renamed
from ..shape import ColumnError, Shape, Shapes
from ..spec import TableNode, arg, dots, optional, verb
from ..values import Named

_BY = "The columns whose values make groups, within which aggregates and windows work."
_DPLYR_OPTIONS = {
    **dict.fromkeys((".keep", ".before", ".after"), "keep and order columns with `select()`"),
    ".groups": "remove it: groups are given by `.by`, and last for one verb",
    ".drop": "remove it: a group with no rows has no row",
}


def column_name(given: Named[Expr | None]) -> str:
    value = given.value
    return given.name or (value.name if isinstance(value, Column) else value.text if value else "")


def names_of(columns: Iterable[Column] | None) -> list[str]:
    return [column.name for column in columns or ()]


def first_pooling(expressions: Iterable[Expr | None]) -> Span | None:
    calls = (part for expr in expressions if expr for part in expr.walk() if isinstance(part, Apply))
    # `desc()` of text is a rank among all the rows.
    return next((call.span for call in calls if call.pools or call.function == "desc"), None)


def refuse_constant(expr: Expr | None) -> None:
    """Where a column belongs, R takes `"year"`, or the `5` of `x * 0,5`, and does nothing with it."""
    if isinstance(expr, Literal):
        hint = "write a column's name without quotes, a number without a comma, and a new column as `name = value`"
        raise mistake(expr.span, f"`{expr.text[:40]}` is a constant, where a column belongs", hint)


def _refuse_unnamed_constants(arguments: Iterable[Named[Expr | None]]) -> None:
    for given in arguments:
        if not given.name:
            refuse_constant(given.value)


def unaggregated(expr: Expr) -> Iterator[Column]:
    """The columns that it uses outside any aggregate."""
    if isinstance(expr, Column):
        yield expr
    elif not is_aggregate(expr):
        for child in expr.children:
            yield from unaggregated(child)


def is_aggregate(expr: Expr) -> bool:
    return isinstance(expr, Apply) and expr.pools and FUNCTIONS[expr.function].reach == "aggregate"


def _assigned(shape: Shape, assignments: Iterable[Named[Expr | None]]) -> Shape:
    """Each expression sees the columns that were made before it."""
    for given in assignments:
        if given.value is None:
            kept = tuple(name for name in shape.columns if name != given.name)
            shape = replace(shape, columns=kept, text=shape.text if shape.text in kept else None)
        else:
            shape.require(given.value)
            shape = shape.adding(column_name(given))
    return shape


def _new_names(assignments: Iterable[Named[Expr | None]]) -> list[str]:
    return [given.name for given in assignments if given.name]


class OfOneTable(TableNode):
    data: TableNode = arg(Instance(TableNode), "A table.")


class _ChecksInShape(OfOneTable):
    def check_columns(self, shapes: Shapes) -> None:
        """Its columns are asked for one by one, as its shape is worked out."""


@verb("filter")
class Filter(OfOneTable):
    """Keeps the rows where every condition is TRUE. A row where one is NA is dropped."""

    conditions: tuple[Named[Expr], ...] = dots(Expression(), "Conditions.", names="optional")
    by: tuple[Column, ...] | None = optional(Columns(), _BY, name=".by")

    def check(self) -> None:
        for given in (given for given in self.conditions if given.name):
            hint = "write `.by`" if given.name == "by" else f"write `{given.name} == {given.value.text}`"
            raise mistake(given.value.span, "`=` names an argument, and compares nothing", hint)

    def pools_rows(self) -> Span | None:
        return first_pooling(given.value for given in self.conditions)


def _refuse_dplyr_options(assignments: Iterable[Named[Expr | None]]) -> None:
    """Any name makes a column here, so an option would otherwise become one and do nothing."""
    for given in assignments:
        if given.name in _DPLYR_OPTIONS and given.value:
            raise mistake(given.value.span, f"dplyr's `{given.name}` is no option here", _DPLYR_OPTIONS[given.name])
        if given.name == "by" and isinstance(given.value, Column):
            hint = f"write `.by = {given.value.text}`; to copy a column to `by`, use `rename()`"
            raise mistake(given.value.span, "`by` would be a new column here, and group nothing", hint)


@verb("mutate")
class Mutate(_ChecksInShape):
    """Adds or replaces columns, in order, so that each can use those before it."""

    assignments: tuple[Named[Expr | None], ...] = dots(
        ExpressionOrNull(), "`name = expression`. NULL drops the column.", names="optional"
    )
    by: tuple[Column, ...] | None = optional(Columns(), _BY, name=".by")

    def check(self) -> None:
        _refuse_dplyr_options(self.assignments)
        _refuse_unnamed_constants(self.assignments)
        made = [given for given in self.assignments if given.value]
        protect(self.data, self.span_of(), _new_names(made), _new_names(self.assignments))
        for name in set(_new_names(self.assignments)) & set(names_of(self.by)):
            self.fail(f"`{name}` makes the groups, so it cannot change here", "change it in a `mutate()` of its own")

    def shape(self, shapes: Shapes) -> Shape:
        shapes.of(self.data).require(*self.by or ())
        return _assigned(shapes.of(self.data), self.assignments)

    def pools_rows(self) -> Span | None:
        return first_pooling(given.value for given in self.assignments)


@verb("summarise")
class Summarise(_ChecksInShape):
    """One row for each group, in order of first appearance, or one row in all.

    A step that ends in it reports each column of numbers or logicals in `results.csv`, up to 1,000 rows.
    """

    keeps_rows = False

    summaries: tuple[Named[Expr], ...] = dots(
        Expression(), "`name = expression`, with one value for each group: `n = n()`.", names="optional"
    )
    by: tuple[Column, ...] | None = optional(Columns(), "The columns whose values make the groups.", name=".by")

    def __post_init__(self) -> None:
        # Each group then lies on one side of the split, and stays there.
        vars(self).update(keeps_rows=HOLDOUT in names_of(self.by))

    def check(self) -> None:
        _refuse_dplyr_options(self.summaries)
        _refuse_unnamed_constants(self.summaries)
        protect(self.data, self.span_of(), _new_names(self.summaries))
        known = set(names_of(self.by))
        for given in self.summaries:
            if column_name(given) in names_of(self.by):
                self.fail(f"`{column_name(given)}` makes the groups, so no summary can have its name", "rename it")
            for column in (column for column in unaggregated(given.value) if column.name not in known):
                hint = f"write an aggregate such as `mean({column.text})`, or group by it with `.by`"
                raise mistake(column.span, f"`{column.name}` has many values, and a summary must have one", hint)
            known.add(column_name(given))
        if not known:
            self.fail(f"`{self.verb}()` is given nothing to summarise", "write `n = n()`, for example")

    def shape(self, shapes: Shapes) -> Shape:
        shapes.of(self.data).require(*self.by or ())
        _assigned(shapes.of(self.data), self.summaries)
        return Shape(tuple(names_of(self.by))).adding(*map(column_name, self.summaries))


@verb("summarize")
class Summarize(Summarise):
    """Another spelling of `summarise()`."""


@verb("count")
class Count(_ChecksInShape):
    """The number of rows with each combination of values, sorted by those values.

    A step that ends in it reports the counts in `results.csv`, up to 1,000 rows.
    """

    keeps_rows = False

    groups: tuple[Named[Expr], ...] = dots(Expression(), "Columns, or `name = expression`.", names="optional")
    wt: Expr | None = optional(Expression(), "Adds up this in place of counting rows.")
    sort: bool = arg(Flag(), "Puts the largest counts first.", "FALSE")
    name: str = arg(Text(), "The column of counts.", '"n"')

    def __post_init__(self) -> None:
        vars(self).update(keeps_rows=HOLDOUT in map(column_name, self.groups))

    def check(self) -> None:
        _refuse_dplyr_options(self.groups)
        _refuse_unnamed_constants(self.groups)
        protect(self.data, self.span_of(), [self.name, *_new_names(self.groups)])
        if ".by" in _new_names(self.groups):
            self.fail("`count()` takes its groups without `.by`", "write `count(year)`")
        if self.name in map(column_name, self.groups):
            self.fail(f"two columns would be called `{self.name}`", 'name the counts: `name = "size"`')

    def pools_rows(self) -> Span | None:
        return first_pooling(given.value for given in self.groups)

    def shape(self, shapes: Shapes) -> Shape:
        _assigned(shapes.of(self.data), self.groups).require(*filter(None, [self.wt]))
        return Shape(()).adding(*map(column_name, self.groups), self.name)


class Reshapes(_ChecksInShape):
    def sources(self, shape: Shape) -> dict[str, str]:
        """Each column of the result, and the column that it comes from."""
        raise NotImplementedError

    def shape(self, shapes: Shapes) -> Shape:
        given = shapes.of(self.data)
        return renamed(given, self.sources(given), given.open)


@verb("select")
class Select(Reshapes):
    """Keeps, orders and renames columns. `.holdout` is always kept."""

    selectors: tuple[Named[tuple[Selector, ...]], ...] = dots(
        Selectors(), "Columns to keep, `-column` to drop one, or `new = old`.", names="optional"
    )

    def check(self) -> None:
        for given in self.selectors:
            columns = [column for selector in given.value for column in selector.columns]
            if given.name and (len(columns) != 1 or given.value[0].drops):
                self.fail(f"`{given.name}` must be the new name of one column")
            goes = given.name or any(selector.drops for selector in given.value)
            removed = [column.value.name for column in columns if goes or column.name]
            protect(self.data, self.span_of(), [given.name, *(column.name for column in columns)], removed)

    def sources(self, shape: Shape) -> dict[str, str]:
        listed = [(given.name, selector) for given in self.selectors for selector in given.value]
        pairs = [(name, name) for name in shape.columns] if listed and listed[0][1].drops else []
        for name, selector in listed:
            for picked in selector.pick(shape):
                new, old = name or picked.name, picked.value
                if selector.drops:
                    pairs = [pair for pair in pairs if pair[1] != old]
                elif new and (old, old) in pairs:
                    pairs[pairs.index((old, old))] = (new, old)
                elif new or old not in (source for _, source in pairs):
                    pairs.append((new or old, old))
        pairs += [(name, name) for name in marks(self.data, shape)]
        if not pairs and not shape.open:
            raise ColumnError("no column would be left", span=self.span_of())
        return distinct_names(pairs, self.span_of())


@verb("rename")
class Rename(Reshapes):
    """Renames columns. A corpus's text column stays its text."""

    changes: tuple[Named[Column], ...] = dots(OneColumn(), "`new = old`.", names="required")

    def check(self) -> None:
        olds = [given.value.name for given in self.changes]
        protect(self.data, self.span_of(), _new_names(self.changes), olds)
        if len(set(olds)) < len(olds):
            self.fail("a column is renamed twice", "to copy one, use `mutate()`")

    def sources(self, shape: Shape) -> dict[str, str]:
        shape.require(*(given.value for given in self.changes))
        new_names = {given.value.name: given.name for given in self.changes}
        return distinct_names(
            ((new_names.get(old, old), old) for old in shape.adding(*new_names).columns), self.span_of()
        )


@verb("arrange")
class Arrange(OfOneTable):
    """Sorts the rows. Ties keep their order, NA comes last, and text sorts by code point, so "Z" is before "a"."""

    keys: tuple[Named[Expr], ...] = dots(Expression(), "What to sort by; `desc(x)` sorts down.", names="never")

    def check(self) -> None:
        _refuse_unnamed_constants(self.keys)


@verb("distinct")
class Distinct(_ChecksInShape):
    """Keeps the first of each set of equal rows. After `holdout()`, a training row is kept before a held-out one."""

    keys: tuple[Named[Expr], ...] = dots(
        Expression(), "The columns to compare, or `name = expression`. By default, all.", names="optional"
    )
    keep_all: bool = arg(Flag(), "Keeps the other columns too.", "FALSE", name=".keep_all")

    def check(self) -> None:
        _refuse_unnamed_constants(self.keys)
        protect(self.data, self.span_of(), _new_names(self.keys))
        if {".by", "keep_all"} & set(_new_names(self.keys)):
            self.fail("`distinct()` takes columns and `.keep_all`", "write `distinct(year, text, .keep_all = TRUE)`")

    def pools_rows(self) -> Span | None:
        return first_pooling(given.value for given in self.keys)

    def kept(self, shape: Shape) -> list[str]:
        if self.keep_all or not self.keys:
            return list(shape.columns)
        return list(dict.fromkeys([*map(column_name, self.keys), *marks(self.data, shape)]))

    def shape(self, shapes: Shapes) -> Shape:
        shape = _assigned(shapes.of(self.data), self.keys)
        return renamed(shape, {name: name for name in self.kept(shape)}, shape.open)
