import csv
import random

import pytest

from support import run

HOSTILE = r"<script>alert(1)</script> $x^$ \input{/etc/passwd} 100% a_b & #{"

WHOLE_STUDY = f"""
study(r"({HOSTILE})", authors = c("Ada Smith", "李 雷"), question = "Do the words tell the side?")
grid <- robustness(least = vary(1, 2), stem = vary("none", "porter"))
mood <- dictionary(good = c("gain*", "уверенность", "never seen"), bad = c("loss", "跌"))
notes <- corpus("notes.csv") |> filter(x > -2) |> holdout(test)
scored <- score(notes, mood)
words <- tokenizer("whitespace", stem = grid$stem)
reader <- model(side ~ counts(words, min_docs = grid$least), data = notes, learner = ridge(C = c(0.1, 1, 10)))
agreement <- validate(reader, by = outlet)
proxies <- audit(reader, against = outlet)
monthly <- index(scored, good, date = as.Date(day), source = outlet)
`../a/B` <- scored |> summarise(`$m^$` = mean(good), .by = outlet)
`..:A b` <- scored |> count(outlet)
fit <- regress(x ~ good + bad | outlet, data = scored)
plot(scored, outlet, good, color = outlet, geom = "bar", title = r"({HOSTILE})")
beats <- hypothesis(r"({HOSTILE})", agreement$accuracy > 0.5)
rises <- hypothesis("Good words go with a high x", fit$good > 0)
"""


def write_notes(folder, held_out_seed=0, held_out_rows=60):
    """Each side has words of its own, some of which are markup."""
    sides = {"up": ["gains", "уверенность", "<script>alert(1)</script>"], "down": ["loss", "跌", "$x^$", r"\input{a}"]}
    rows = []
    for is_test, seed, count in ((False, -1, 180), (True, held_out_seed, held_out_rows)):
        draw = random.Random(seed)
        for row in range(count):
            side = draw.choice(list(sides))
            words = [*draw.sample(sides[side], 2), draw.choice([*sides["up"], *sides["down"]])]
            words += ["".join(draw.choices("abcdefg", k=3)) for _ in range(4)] + ["onlyheldout"] * is_test
            outlet = ("Times", HOSTILE, "الأهرام")[row % 3]
            x = round(draw.gauss(side == "up", 1), 3)
            rows.append((" ".join(words), side, outlet, f"2020-{row // 3 % 12 + 1:02}-01", x, str(is_test).upper()))
    with (folder / "notes.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "side", "outlet", "day", "x", "test"), *rows])


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def whole_study():
    return WHOLE_STUDY


@pytest.fixture(scope="session")
def notes():
    return write_notes


@pytest.fixture(scope="session")
def whole(tmp_path_factory):
    """One run of a study with every kind of exhibit."""
    folder = tmp_path_factory.mktemp("whole")
    write_notes(folder)
    return run(WHOLE_STUDY, folder, report=True)
