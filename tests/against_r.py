"""Runs the same pipelines in R and in textspec, whose syntax is R's, and compares the tables."""

import datetime
import json
import math

from support import rscript, run

_AS_JSON = """
suppressMessages({library(dplyr); library(stringr); library(lubridate)})
invisible(Sys.setlocale("LC_COLLATE", "C"))
cell <- function(x) {
  if (is.na(x)) NULL else if (is.numeric(x)) list(number = sprintf("%.17g", as.numeric(x)))
  else if (is.logical(x)) x else as.character(x)
}
show <- function(table) {
  table <- tryCatch(table, error = function(e) list(v = conditionMessage(e)))
  columns <- lapply(table, function(x) lapply(seq_along(x), function(i) cell(x[[i]])))
  cat(jsonlite::toJSON(columns, auto_unbox = TRUE, null = "null"), "\\n")
}
"""


def tables_from_r(setup, pipelines):
    code = _AS_JSON + setup + "".join(f"\nshow(suppressWarnings({pipeline}))" for pipeline in pipelines)
    lines = rscript(code, packages=("dplyr", "stringr", "lubridate", "jsonlite")).splitlines()
    return dict(zip(pipelines, (json.loads(line, object_hook=_number) for line in lines), strict=True))


def _number(fields):
    return float(fields["number"]) if isinstance(fields.get("number"), str) else fields


def assert_as_in_r(setup, expected, folder, **resources):
    """`expected` maps each pipeline to R's table."""
    ran = run(setup + "".join(f"step{n} <- {pipeline}\n" for n, pipeline in enumerate(expected)), folder, **resources)
    ours = {pipeline: _columns(ran.frame(f"step{n}")) for n, pipeline in enumerate(expected)}
    wrong = [
        f"{key}\n  ours {ours[key]}\n  R    {table}" for key, table in expected.items() if not _same(ours[key], table)
    ]
    assert not wrong, "\n".join(wrong)
    return ran


def _columns(frame):
    return {
        column.name: [value.isoformat() if isinstance(value, datetime.date) else value for value in column]
        for column in frame
    }


def _same(ours, theirs):
    def agree(a, b):
        if type(b) is float:
            return type(a) in (int, float) and math.isclose(a, b, rel_tol=1e-13, abs_tol=1e-15)
        return type(a) is type(b) and a == b

    return list(ours) == list(theirs) and all(
        len(ours[name]) == len(values) and all(map(agree, ours[name], values)) for name, values in theirs.items()
    )
