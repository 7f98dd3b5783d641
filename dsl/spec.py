"""What a verb is: one frozen dataclass, from which its checks, defaults, reference, plan entry and hash derive."""

from __future__ import annotations

import dataclasses
import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NoReturn, TypeVar, cast, dataclass_transform

from .diagnostics import Span, mistake
from .expression import Expr
from .grid import PRIMARY, Cell
from .shape import Shape, Shapes
from .syntax import Syntax, text_of
from .values import DataPath, Named, UnreadFormula, Value, Vector

if TYPE_CHECKING:
    from .kinds import Kind

T = TypeVar("T")
SpecType = TypeVar("SpecType", bound="type[Spec]")

_ATOMS = (str, float, int, type(None), Vector, Syntax, UnreadFormula)

VERBS: dict[str, type[Spec]] = {}


@dataclass(frozen=True)
class Parameter:
    """`default` is written as in a study, and is None if the argument is required. The `...` are named `...`."""

    name: str
    kind: Kind[Any]
    doc: str
    default: str | None = None
    names: Literal["required", "optional", "never"] = "never"
    attribute: str = ""


def arg(kind: Kind[T], doc: str, r_default: str | None = None, name: str = "") -> T:
    """Declare an argument that must be given, or has a default that is written as in a study: `"1:2"`."""
    return dataclasses.field(metadata={"parameter": Parameter(name, kind, doc, r_default)})  # type: ignore[no-any-return]


def optional(kind: Kind[T], doc: str, name: str = "") -> T | None:
    """Declare an argument that is None when it is left out or NULL."""
    return arg(kind, doc, "NULL", name)


def dots(kind: Kind[T], doc: str, names: Literal["required", "optional", "never"]) -> tuple[Named[T], ...]:
    """Declare `...`, which takes every argument that matches no other. Those after it match only by name."""
    return dataclasses.field(metadata={"parameter": Parameter("...", kind, doc, None, names)})  # type: ignore[no-any-return]


@dataclass
class Origin:
    """How a call was written. It is no part of its meaning."""

    span: Span = dataclasses.field(default_factory=Span)
    written: Mapping[str, Syntax] = dataclasses.field(default_factory=dict)
    axes: frozenset[str] = frozenset()
    # The step that it is the value of, if any; and for a verb that is run on many cells at once, its cell.
    step: str = ""
    cell: Cell = PRIMARY


@dataclass_transform(
    kw_only_default=True, frozen_default=True, eq_default=False, field_specifiers=(arg, optional, dots)
)
class Spec:
    """A call of a verb with every argument resolved. Two specs that mean the same are equal.

    A subclass is a frozen dataclass. One that is not a `Node` is a setting of other verbs, such as a tokenizer.
    """

    verb: ClassVar[str]
    # How an error speaks of it: "`data` must be a table".
    noun: ClassVar[str] = "a setting"

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)

    def check(self) -> None:
        """Call `fail()` on what is wrong with the arguments taken together."""

    def fail(self, cause: str, hint: str = "", at: str = "") -> NoReturn:
        raise mistake(self.span_of(at), cause, hint)

    @cached_property
    def origin(self) -> Origin:
        return Origin()

    def span_of(self, argument: str = "") -> Span:
        """Where this argument was written, or else the verb."""
        written = self.origin.written.get(argument)
        return written.span if written else self.origin.span

    def arguments(self) -> dict[str, object]:
        return {parameter.name: getattr(self, parameter.attribute) for parameter in parameters(type(self))}

    def find(self, kind: type[T]) -> list[T]:
        """Everything of a type among the arguments and within their settings, but not within other nodes."""
        return [part for part in self._contents if isinstance(part, kind)]

    @cached_property
    def _contents(self) -> tuple[object, ...]:
        return tuple(_parts(tuple(self.arguments().values())))

    @cached_property
    def inputs(self) -> tuple[Node, ...]:
        return tuple(dict.fromkeys(self.find(Node)))

    @cached_property
    def digest(self) -> str:
        """Covers the settings and the inputs' digests."""
        return digest_of([self.verb, self.arguments()])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spec) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<{self.verb} {self.digest[:8]}>"


class Constant(Spec):
    """A verb that the compiler replaces with its value."""

    def value(self) -> Value:
        raise NotImplementedError


class Node(Spec):
    """A verb that runs."""

    noun = "a step"
    # "cell": runs in each cell. "primary": in the primary cell alone. "grid": once, given all the cells of its step.
    # "study": once, given all the cells of every step of this verb.
    reach: ClassVar[Literal["cell", "primary", "grid", "study"]] = "cell"
    # Whether it may be a statement with no name.
    stands_alone: ClassVar[bool] = False
    # Whether its failure in any cell ends the run. Otherwise only the primary cell's does.
    stops_run: ClassVar[bool] = False
    # What a hypothesis seals when it names this step: every "regression", or each "agreement" on the same data.
    family: ClassVar[Literal["", "regression", "agreement"]] = ""
    # The columns of its `tidy()` table, if they are known before it runs.
    tidy_columns: ClassVar[tuple[str, ...]] = ()

    def bare_name(self) -> str:
        """Its name as a step, if it stands alone."""
        return self.verb

    def tested(self) -> Node | None:
        """For a hypothesis, the step that it names."""
        return None

    def warnings(self) -> list[str]:
        """Sentences that follow from the plan alone, and so are shown even while it is sealed or waits for data."""
        return []

    def may_wait(self) -> bool:
        """Whether its files may be absent, because the data are not collected yet."""
        return False

    def file_part(self) -> object:
        """Which part of its files it reads, such as a workbook's sheet. None is the whole."""
        return None

    def files(self) -> list[DataPath]:
        return self.find(DataPath)

    def tables(self) -> list[TableNode]:
        """The tables that it is given directly, and not through a setting."""
        return list(self._tables)

    @cached_property
    def _tables(self) -> tuple[TableNode, ...]:
        given = _parts(tuple(self.arguments().values()), enter_settings=False)
        return tuple(part for part in given if isinstance(part, TableNode))

    def check_columns(self, shapes: Shapes) -> None:
        """Ask for each column that it needs. By default: every one that it names, from its first table."""
        for table in self.tables()[:1]:
            shapes.of(table).require(*self.find(Expr))


class TableNode(Node):
    """A verb that makes a table."""

    noun = "a table"
    # False where a row of the result stands for many rows, or for none, so that `.holdout` does not carry over.
    keeps_rows: ClassVar[bool] = True
    # True for `holdout()` alone.
    splits: ClassVar[bool] = False

    def shape(self, shapes: Shapes) -> Shape:
        """The columns that it makes. By default, those of its first table."""
        return shapes.of(self.tables()[0])

    def pools_rows(self) -> Span | None:
        """Where a row's value comes to depend on other rows, which must not happen before `holdout()`."""
        return None


class Output(Node):
    """A verb that writes into the output folder, once, given all the cells of its step."""

    noun = "an output"
    stands_alone = True

    def output_name(self) -> str:
        """Its file, spelled so that two names for one file are equal on any system."""
        raise NotImplementedError


def verb(name: str) -> Callable[[SpecType], SpecType]:
    """Make a spec a verb of the language. Its docstring is its reference page."""

    def declare(cls: SpecType) -> SpecType:
        cls.verb = name
        VERBS[name] = cls
        return cls

    return declare


def parameters(cls: type[Spec]) -> tuple[Parameter, ...]:
    return _parameters(cast(Any, cls))


@cache
def _parameters(cls: Any) -> tuple[Parameter, ...]:
    declared = [(field.name, field.metadata["parameter"]) for field in dataclasses.fields(cls)]
    return tuple(dataclasses.replace(given, name=given.name or name, attribute=name) for name, given in declared)


def signature(cls: type[Spec]) -> str:
    listed = (p.name if p.default is None else f"{p.name} = {p.default}" for p in parameters(cls))
    return f"{cls.verb}({', '.join(listed)})"


def lineage(*roots: Node, stop: Callable[[Node], bool] = lambda node: False) -> list[Node]:
    """These nodes and all that they are computed from, short of `stop`, each once, and after its inputs."""
    ordered: dict[Node, None] = {}
    pending = [(root, False) for root in reversed(roots)]
    while pending:
        node, inputs_are_listed = pending.pop()
        if inputs_are_listed:
            ordered[node] = None
        elif node not in ordered:
            pending.append((node, True))
            pending.extend((given, False) for given in reversed(node.inputs) if not stop(given))
    return list(ordered)


def _parts(value: object, enter_settings: bool = True) -> Iterator[object]:
    if isinstance(value, _ATOMS):
        return
    yield value
    if isinstance(value, Node | Expr) or (isinstance(value, Spec) and not enter_settings):
        return
    if isinstance(value, tuple | list | frozenset):
        children = list(value)
    else:
        children = list((value if isinstance(value, dict) else _fields(value)).values())
    for child in children:
        yield from _parts(child, enter_settings)


def _fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.compare}


def plain(value: object, refer: Callable[[Spec], Any]) -> Any:
    """A resolved value as lists, mappings and scalars. `refer` says what stands for a spec."""
    match value:
        case str() | bool() | int() | None:
            return value
        case float():
            return int(value) if value.is_integer() and abs(value) < 2**53 else value
        case Spec():
            return refer(value)
        case Expr() | Vector():
            return value.text
        case Syntax():
            return text_of(value)
        case UnreadFormula():
            return text_of(value.syntax)
        case Named():
            return {value.name: plain(value.value, refer)} if value.name else plain(value.value, refer)
        case DataPath():
            return {name: part for name, part in _fields(value).items() if part}
        case dict():
            return {name: plain(part, refer) for name, part in value.items()}
        case tuple() | list():
            return [plain(part, refer) for part in value]
        case frozenset():
            return [plain(part, refer) for part in sorted(value)]
    return plain(_fields(value), refer)


def digest_of(value: object, refer: Callable[[Spec], Any] = lambda spec: spec.digest) -> str:
    return hashlib.sha256(json.dumps(plain(value, refer)).encode()).hexdigest()
