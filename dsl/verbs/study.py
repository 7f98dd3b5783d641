"""The study and its grid."""

from ..kinds import Choice, Text, Texts, Unevaluated, Whole
from ..spec import Spec, arg, dots, optional, verb
from ..syntax import Syntax
from ..values import Named


@verb("study")
class Study(Spec):
    """Describes the study. It is optional until registration, and is written once, with no name."""

    title: str | None = optional(Text(), "The title of the report and of the registration.")
    authors: tuple[str, ...] | None = optional(Texts(), "Their names.")
    question: str | None = optional(Text(), "What the study asks, if the title does not say.")
    seed: int = arg(Whole(least=0, most=2**32 - 1), "Every random choice derives from it.", "1")
    adjust: str = arg(
        Choice("holm", "bonferroni", "BH", "none"), "How p-values are corrected across the hypotheses.", '"holm"'
    )


@verb("robustness")
class Robustness(Spec):
    """Declares the grid of choices under which the study is run again. A study has one.

    After `grid <- robustness(stem = vary("none", "porter"))`, `grid$stem` stands wherever a value can. The first
    option of every axis makes the primary cell, which carries the verdicts. Work that cells share is done once.
    """

    axes: tuple[Named[Syntax], ...] = dots(Unevaluated("a call of `vary()`"), "The axes.", names="required")
    design: str = arg(
        Choice("full", "one_at_a_time"), "Every combination, or each option beside the primary ones.", '"full"'
    )
    exclude: Syntax | None = optional(
        Unevaluated("a condition on the labels"), 'The cells to leave out: `stem == "porter" & least == "5"`.'
    )


@verb("vary")
class Vary(Spec):
    """Lists the options of one axis of `robustness()`, the primary one first."""

    noun = "an axis, which belongs in `robustness()`"

    options: tuple[Named[Syntax], ...] = dots(
        Unevaluated("any value"),
        "A number, tokenizer, dictionary, learner, formula, table or column. Its label is its name, else its text.",
        names="optional",
    )
