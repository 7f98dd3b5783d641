"""From a study's text to its statements."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any, cast

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args
from lark.lark import PostLex

from . import limits, syntax
from .constants import COMPARISONS
from .diagnostics import Span, StudyError, mistake
from .strings import plain_string, raw_string
from .syntax import Argument, Call, Name, Operation, Statement, Syntax, is_operation
from .syntax_errors import curly_closing_quote, span_of, unexpected_character, unexpected_token

# A line that ends with any other token is unfinished, and goes on.
ENDS_AN_EXPRESSION = {"NUMBER", "STRING", "RAW_STRING", "NAME", "BACKTICKED", "PLACEHOLDER", "_CLOSE"}


class _Newlines(PostLex):
    """Keeps only the line ends that finish a statement in R."""

    always_accept = ("_END",)

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        depth, previous = 0, "_END"
        for token in stream:
            if token == "\n" and token.type == "_END" and (depth or previous not in ENDS_AN_EXPRESSION):
                continue
            if token.type == "_END" and previous == "_END":
                raise mistake(span_of(token), "there is no statement before this `;`", "remove it")
            if token.type == "NAME" and token in syntax.RESERVED:
                raise _reserved(token)
            depth += (token.type == "OPEN") - (token.type == "_CLOSE")
            previous = token.type
            yield token


def _reserved(word: Token) -> StudyError:
    hint = f"for a condition write `ifelse()`; as a name, put it in backticks: `{word}`"
    return mistake(span_of(word), f"R reserves `{word}`, and a study has no loops, branches or functions", hint)


@v_args(inline=True)
class _Builder(Transformer[Token, list[Statement]]):
    """Builds each node as the parser reduces it, so that nothing recurses."""

    def start(self, *parts: Statement | Syntax) -> list[Statement]:
        return [part if isinstance(part, Statement) else Statement(syntax.start_of(part), "", part) for part in parts]

    def assignment(self, target: Syntax, arrow: Token, value: Syntax) -> Statement:
        if not isinstance(target, Name):
            raise mistake(span_of(arrow), f"only a name can stand before `{arrow}`", "write `name <- ...`")
        return Statement(target.span, target.name, value)

    def unary(self, operator: Token, operand: Syntax) -> Syntax:
        return Operation(span_of(operator), str(operator), (operand,))

    def parentheses(self, bracket: Token, inner: Syntax) -> Syntax:
        return self.unary(bracket, inner)

    def binary(self, left: Syntax, operator: Token, right: Syntax) -> Syntax:
        if operator.type == "PIPE":
            return _piped(left, right, span_of(operator))
        if operator.type == "COMPARE" and is_operation(left, *COMPARISONS):
            hint = "write `between(x, low, high)`, or join two comparisons with `&`"
            raise mistake(span_of(operator), "comparisons cannot be chained", hint)
        return Operation(span_of(operator), "^" if operator.type == "POWER" else str(operator), (left, right))

    def dollar(self, owner: Syntax, _: Token, label: Name) -> Syntax:
        return syntax.Dollar(label.span, owner, label.name)

    def number(self, token: Token) -> Syntax:
        digits = token.removesuffix("L")
        value = float.fromhex(digits[:200]) if digits[:2] in ("0x", "0X") else float(digits)
        return syntax.Scalar(span_of(token), value, digits)

    def string(self, token: Token) -> Syntax:
        return syntax.Scalar(span_of(token), _string(token))

    def placeholder(self, token: Token) -> Syntax:
        return syntax.Placeholder(span_of(token))

    def name(self, token: Token) -> Syntax:
        if token in syntax.KEYWORDS:
            return syntax.Scalar(span_of(token), syntax.KEYWORDS[token])
        return syntax.Null(span_of(token)) if token == "NULL" else self.label(token)

    def label(self, token: Token) -> Name:
        span = span_of(token)
        if token.type != "NAME":
            name = token[1:-1] if token.type == "BACKTICKED" else _string(token)
            if not name:
                raise mistake(span, "a name cannot be empty")
            return Name(span, name)
        odd_letter = not all(c.isalpha() or c in "0123456789._" for c in token)
        if token in syntax.KEYWORDS or token == "NULL" or odd_letter:
            raise mistake(span, f"{token} cannot be a plain name", f"put it in backticks: `{token}`")
        return Name(span, str(token))

    def argument(self, *parts: Any) -> Argument:
        if len(parts) == 1:
            return Argument(parts[0].span, "", parts[0])
        return Argument(parts[0].span, parts[0].name, parts[2])

    def call(self, function: Token, _: Token, *arguments: Argument) -> Syntax:
        return Call(span_of(function), self.label(function).name, arguments)


def _string(token: Token) -> str:
    return raw_string(token) if token.type == "RAW_STRING" else plain_string(token, span_of(token))


def _piped(left: Syntax, right: Syntax, pipe: Span) -> Call:
    if not isinstance(right, Call):
        hint = f"write `{right.name}()`" if isinstance(right, Name) else "write `x |> verb(...)`"
        raise mistake(pipe, "a call must follow `|>`", hint)
    arguments = list(right.arguments)
    for position, given in enumerate(arguments):
        if given.name and isinstance(given.value, syntax.Placeholder):
            arguments[position] = Argument(given.span, given.name, left)
            break
    else:
        arguments.insert(0, Argument(left.span, "", left))
    return Call(right.span, right.function, tuple(arguments))


def _grammar() -> str:
    return files("textspec.grammar").joinpath("study.lark").read_text(encoding="utf-8")


@cache
def _lexer() -> Lark:
    return Lark(_grammar(), parser=None, lexer="basic")


@cache
def _parser() -> Lark:
    # The contextual lexer would read `x<-1` as a comparison wherever an assignment cannot stand.
    return Lark(_grammar(), parser="lalr", lexer="basic", postlex=_Newlines(), transformer=_Builder())


def parse(source: str) -> list[Statement]:
    """The statements of a study whose line ends are `\\n`."""
    if "\0" in source:
        line = source.count("\n", 0, source.index("\0")) + 1
        raise mistake(Span(line), "the study holds a NUL character", "save it as plain text, in UTF-8")
    try:
        statements = cast(list[Statement], _parser().parse(source))
    except UnexpectedCharacters as error:
        raise curly_closing_quote(source, error.line) or unexpected_character(error) from None
    except UnexpectedToken as error:
        earlier = curly_closing_quote(source, span_of(error.token).line) or _bracket_left_open(source, error.token)
        raise earlier or unexpected_token(error, source) from None
    for statement in statements:
        _check_tree(statement.value)
    return statements


def tokens(source: str) -> list[Token]:
    """Every token, with comments, spaces and all line ends."""
    return list(_lexer().lex(source, dont_ignore=True))


def _bracket_left_open(source: str, stumbled_on: Token) -> StudyError | None:
    """A missing `)` shows only at the next statement or at the end, but the mistake is at its `(`."""
    open_brackets: list[Token] = []
    try:
        for token in tokens(source):
            if token.type == "OPEN":
                open_brackets.append(token)
            elif token.type == "_CLOSE" and open_brackets:
                open_brackets.pop()
    except UnexpectedCharacters:
        return None
    if stumbled_on.type != "$END":
        open_brackets = [bracket for bracket in open_brackets if span_of(bracket).line < span_of(stumbled_on).line]
    if not open_brackets:
        return None
    return mistake(span_of(open_brackets[-1]), "this bracket is never closed", "add the `)` that ends it")


def _check_tree(root: Syntax) -> None:
    pending = [(root, 1)]
    while pending:
        node, depth = pending.pop()
        if depth > limits.NESTING:
            raise mistake(node.span, f"this is nested more than {limits.NESTING} deep", "split it into named steps")
        if isinstance(node, syntax.Placeholder):
            raise mistake(node.span, "`_` stands once, as a named argument after `|>`", "write `x |> f(data = _)`")
        pending.extend((child, depth + 1) for child in node.children)
