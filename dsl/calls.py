"""What a column function is, and the checks on a call of one that need no data."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from typing import Literal as OneOf

from .diagnostics import mistake
from .expression import Apply, Column, Expr, Literal
from .kinds import Mismatch, ValueKind, describe
from .patterns import BadPattern, as_pattern, read_pattern, read_replacement


@dataclass(frozen=True)
class Function:
    """`signature` is written as in R: `round(x, digits = 0)`.

    `settings` are the arguments that must be constants. `rule` raises on whatever else is wrong with a call.
    """

    signature: str
    doc: str
    reach: OneOf["row", "aggregate", "window"] = "row"
    settings: Mapping[str, ValueKind[Any]] = field(default_factory=dict)
    rule: Callable[[Apply], None] | None = None
    names_its_dots: bool = False

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]

    def check(self, call: Apply) -> None:
        self.settings_of(call)
        if self.rule:
            self.rule(call)
        if "..." in self.signature and not call.dots:
            raise mistake(call.span, f"`{self.name}()` is given nothing to work on", f"it is `{self.signature}`")
        for dot in call.dots:
            if dot.name and not self.names_its_dots:
                cause = f"`{self.name}()` has no argument `{dot.name}`"
                raise mistake(dot.value.span, cause, f"it is `{self.signature}`")

    def settings_of(self, call: Apply) -> dict[str, Any]:
        return {name: self._setting(name, given) for name, given in call.arguments.items() if name in self.settings}

    def _setting(self, name: str, given: Expr) -> Any:
        kind = self.settings[name]
        cause = f"`{name}` in `{self.name}()` must be {kind.expects}"
        hint = f"it is `{self.signature}`"
        if self.name in ("min", "max"):
            hint = f"to compare values within a row, use `p{self.name}()`"
        if not isinstance(given, Literal):
            raise mistake(given.span, f"{cause}, the same for every row", hint)
        try:
            return kind.convert(given.vector)
        except Mismatch as mismatch:
            raise mistake(given.span, f"{cause}, not {describe(given.vector)}", str(mismatch) or hint) from None


def is_constant(expr: Expr) -> bool:
    return expr.pooling() is None and not any(isinstance(part, Column) for part in expr.walk())


def check_pattern(call: Apply) -> None:
    given, replacement = call.arguments["pattern"], call.arguments.get("replacement")
    is_table = isinstance(given, Literal) and bool(given.vector.names) and call.function == "str_replace_all"
    if call.function.startswith("str_replace") and is_table == (replacement is not None):
        hint = 'write a pattern and its replacement, or several as `c("colour" = "color", "grey" = "gray")`'
        raise mistake(call.span, f"`{call.function}()` needs one replacement for each pattern", hint)
    if isinstance(given, Literal) and len(given.vector.values) > 1 and not is_table:
        hint = 'to match any of them, write `paste0(words, collapse = "|")`'
        raise mistake(given.span, f"`{call.function}()` takes one pattern, not several", hint)
    try:
        if isinstance(given, Literal) and is_table:
            for item in given.vector.items:
                read_replacement(str(item.value), read_pattern(item.name))
        for pattern in () if is_table else map(read_pattern, _known_patterns(given)):
            for text in _known_patterns(replacement):
                read_replacement(text, pattern)
    except BadPattern as bad:
        raise mistake(given.span, "this pattern cannot be used", str(bad)) from None


def _known_patterns(given: Expr | None) -> Iterator[str]:
    if isinstance(given, Literal):
        yield from (value for value in given.vector.values if isinstance(value, str))
    elif isinstance(given, Apply) and given.function in ("fixed", "regex"):
        inner = _known_patterns(given.arguments["pattern"])
        yield from (as_pattern(text, literal=given.function == "fixed") for text in inner)


def check_cases(call: Apply) -> None:
    for dot in call.dots:
        if not (isinstance(dot.value, Apply) and dot.value.function == "~"):
            hint = "write the value for all other rows as `.default = value`"
            raise mistake(dot.value.span, "each case must be `condition ~ value`", hint)


def check_codes(call: Apply) -> None:
    for dot in call.dots:
        names = dot.value.vector.names if isinstance(dot.value, Literal) else ()
        if not dot.name and not (names and all(names)):
            hint = 'write `old = new`, with a number in backticks: `0` = "dovish"'
            raise mistake(dot.value.span, "each new value needs the old one as its name", hint)


def check_levels(call: Apply) -> None:
    levels, labels = (
        given.vector.values if isinstance(given := call.arguments.get(name), Literal) else None
        for name in ("levels", "labels")
    )
    if levels is not None and (len(set(levels)) < len(levels) or None in levels):
        raise mistake(call.span, "`levels` must differ from each other, and none may be NA")
    if labels is not None and (levels is None or len(labels) != len(levels) or None in labels):
        raise mistake(call.span, "`labels` needs `levels`, and one label for each")


def check_no_collapse(call: Apply) -> None:
    for dot in call.dots:
        if dot.name == "collapse":
            hint = 'to join the texts of many rows, write `str_flatten(text, collapse = " ")`'
            raise mistake(dot.value.span, f"`{call.function}()` cannot collapse a column", hint)
