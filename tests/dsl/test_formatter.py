import random

from hypothesis import given
from hypothesis import strategies as st

from support import ROOT, command
from textspec.dsl.formatter import format_study
from textspec.dsl.parser import ENDS_AN_EXPRESSION, parse, tokens
from textspec.dsl.resolver import compile_study
from textspec.dsl.syntax import text_of

UNTIDY = """

# Head \t
study( 'A' ,seed=2 ) ;  k=c( -1,2 )**2 ; # two


a<-tibble(x=1 : 3)|>   # rows
        mutate(

  y=! ( x>-1 )&
x%in%k,   # why
          z = round (x/2)

     )|>
# kept
filter(y)
f<- ~ x
"""
TIDY = """# Head
study("A", seed = 2)
k <- c(-1, 2)^2 # two

a <- tibble(x = 1:3) |> # rows
  mutate(
    y = !(x > -1) &
      x %in% k, # why
    z = round(x / 2)
  ) |>
  # kept
  filter(y)
f <- ~x
"""
STUDIES = [UNTIDY, *(path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("specs/*.study")))]


def test_the_layout():
    assert format_study(UNTIDY) == TIDY


def scrambled(text, rng):
    """The same study with other spaces, and with line breaks and comments wherever R allows them."""
    parts, depth = [], 0
    for token in tokens(text):
        parts.append(token)
        depth += {"OPEN": 1, "_CLOSE": -1}.get(token.type, 0)
        may_break = depth or token.type not in {*ENDS_AN_EXPRESSION, "_END", "SPACE"}
        if token.type != "COMMENT":
            parts.append(
                rng.choice(["", "", " ", "\t ", *(["\n", "\n\n\n", f" #{len(parts)}\n"] if may_break else [])])
            )
    return "".join(parts)


def meaning(text):
    statements = [(statement.name, text_of(statement.value)) for statement in parse(text)]
    return statements, [node.digest for node in compile_study(text).nodes]


def comments(text):
    return [token.rstrip() for token in tokens(text) if token.type == "COMMENT"]


@given(st.sampled_from(STUDIES), st.integers())
def test_formatting_is_idempotent_keeps_comments_and_changes_no_plan(study, seed):
    text = scrambled(study, random.Random(seed))
    formatted = format_study(text)
    assert format_study(formatted) == formatted
    assert comments(formatted) == comments(text)
    assert meaning(formatted) == meaning(study)


def test_the_command_checks_rewrites_and_keeps_line_ends(tmp_path):
    study, broken = tmp_path / "a.study", tmp_path / "broken.study"
    study.write_bytes(UNTIDY.replace("\n", "\r\n").encode())
    broken.write_text("a<-(")
    assert command("fmt", "--check", study, cwd=tmp_path).returncode == 1
    assert study.read_text() == UNTIDY
    assert command("fmt", broken, study, cwd=tmp_path).returncode == 2
    assert (study.read_bytes(), broken.read_text()) == (TIDY.replace("\n", "\r\n").encode(), "a<-(")
    assert command("fmt", "--check", study, cwd=tmp_path).returncode == 0
