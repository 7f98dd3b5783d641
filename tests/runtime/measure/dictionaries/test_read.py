import os
import random
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from textspec.runtime.errors import DataError
from textspec.runtime.measure.dictionaries import read_yaml
from textspec.runtime.measure.dictionaries.read import read_dictionary

SAMPLES = {
    "a.dic": (
        "%\n01\tCare (Kind words)\n2   Harm\n%\nsafe*\t\t01\nwar crime\t1\t2\ncatch 22\t2\nhurt  2\n",
        [
            ("safe*", "care", 1),
            ("war crime", "care", 1),
            ("war crime", "harm", 1),
            ("catch 22", "harm", 1),
            ("hurt", "harm", 1),
        ],
    ),
    "a.CAT": (
        "ARTS\n\tHIGH\n\t\tOPERA* (1)\n\t\tBALLET\n\tFOLK_SONG (2.5)\nLAW\n\tUNUSED\n",
        [("OPERA*", "arts.high", 1), ("BALLET", "arts.high", 1), ("FOLK SONG", "arts", 2.5)],
    ),
    "underscore.cat": ("SIGNS\n\t_ (1)\n", [("_", "signs", 1)]),
    "a.yml": (
        "# places\nEurope:\n  NO: &n [no, off, null, 007]\n  Other:\n    - new york*\nmood: {good: 2, bad: -1.5}\n",
        [
            *((word, "europe.no", 1) for word in ("no", "off", "null", "007")),
            *[("new york*", "europe.other", 1), ("good", "mood", 2), ("bad", "mood", -1.5)],
        ],
    ),
    "list.txt": (
        '; Notes, a comment\n\nnull\n#metoo\nrate hike \nyes, but\n"so\n',
        [(word, "score", 1) for word in ("null", "#metoo", "rate hike", "yes, but", '"so')],
    ),
    "weights.txt": (
        "word\t-2\nno fun\t+3\n;)\t1\n",
        [("word", "score", -2), ("no fun", "score", 3), (";)", "score", 1)],
    ),
    "spaces.txt": ("bad -2\nno fun 3\n", [("bad", "score", -2), ("no fun", "score", 3)]),
    "emotions.txt": ("gift\tjoy\t1\ngift\tfear\t0\nwar\tfear\t1\n", [("gift", "joy", 1), ("war", "fear", 1)]),
    "weights.csv": ('My list;\nWord;Mean\n"a; b";2,5\nNA;-1\n;\n', [("a; b", "score", 2.5), ("NA", "score", -1)]),
    "keys.csv": ("sentiment,word\nGood,gain\nBad,loss\n", [("gain", "good", 1), ("loss", "bad", 1)]),
    "column.csv": ('word\ngain\n"a, b"\n', [("gain", "score", 1), ("a, b", "score", 1)]),
    "titled.csv": ('sep=,\nMy list\n""\nWord\ngain\nterm\n', [("gain", "score", 1), ("term", "score", 1)]),
    "commas.tsv": ("up\t1,250\ndown\t-0,5\n", [("up", "score", 1.25), ("down", "score", -0.5)]),
    "topics.csv": ("word,topic\ntax,7\nwar,2\n", [("tax", "7", 1), ("war", "2", 1)]),
    "polar.csv": ("word,polarity\nup,1\ndown,-1\n", [("up", "score", 1), ("down", "score", -1)]),
    "tabs.json": ('{\n\t"a": [\n\t\t"x\\/y"\n\t],\n\t"b": {"z":2}\n}', [("x/y", "a", 1), ("z", "b", 2)]),
    "master.csv": (
        "Word,Word Count,Negative,Positive,Litigious,Modal,Syllables\n"
        "LOSS,9,2009,0,0,0,1\nBOON,9,0,-2020,0,0,1\nMAY,9,0,0,0,3,1\n",
        [("LOSS", "negative", 1), ("MAY", "weak_modal", 1)],
    ),
}


def read(folder, name, content, **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_dictionary([folder / name], **options)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_each_format(tmp_path, name, mark, line_end):
    content, expected = SAMPLES[name]
    assert read(tmp_path, name, mark + content.replace("\n", line_end)).entries.rows() == expected


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["term", "key", "weight", "remark"], [True, "Sure", 0.5, "a word that Excel retypes"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_dictionary([tmp_path / "a.xlsx"]).entries.rows() == [("true", "sure", 0.5)]


def test_a_parent_takes_in_its_children(tmp_path):
    content = "a: {x: [one, two], y: [two]}\nab: [three]\n"
    found = read(tmp_path, "a.yml", content, keys=["A.y", "a"])
    assert found.keys == ("a.y", "a")
    assert found.entries.rows() == [("two", "a.y", 1), ("one", "a", 1), ("two", "a", 1)]


def test_an_unknown_key_gets_a_hint(tmp_path):
    with pytest.raises(DataError, match=r"did you mean `europe`"):
        read(tmp_path, "a.yml", SAMPLES["a.yml"][0], keys=["europa"])


def test_several_files(tmp_path):
    paths = [tmp_path / "Up.txt", tmp_path / "down.txt", tmp_path / "more.yml"]
    for path, content in zip(paths, ["rise", "fall", "flat: [same]"], strict=True):
        path.write_text(content)
    assert read_dictionary(paths).keys == ("up", "down", "flat")
    assert read_dictionary(paths, ["good", "bad", "other"]).keys == ("good", "bad", "other.flat")


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.dic", "%\n1\tcare\n%\nsafe\t2\n", 4),
        ("a.dic", "%\n1\tcare\n%\nsafe\n", 4),
        ("a.dic", "%\n1\tcare\n01\tharm\n%\n", 3),
        ("a.dic", "%\n1\tcare\nsafe\t1\n", 3),
        ("a.dic", "%\n1\tcare\n%\nkind\t<of>1/1\n", 4),
        ("a.dic", "safe\t1\n", 1),
        ("a.cat", "A\n\tWORD (1\n", 2),
        ("a.cat", "A\n\tWORD (1)\n\t\tMORE (1)\n", 3),
        ("a.cat", "WORD (1)\n", 1),
        ("a.yml", "a: [x]\nb: [*ism]\n", 2),
        ("a.yml", "a: [x]\na: [y]\n", 2),
        ("a.yml", "a:\n  one\n  two\n", 2),
        ("a.txt", "good\t1\nbad\tvery\nfine\t2\n", 2),
        ("a.txt", "good\t1\nbad\nfine\t2\n", 2),
        ("a.txt", "good\t1\nbad\tnan\n", 2),
        ("a.txt", "article 50\nsection 230\n", 1),
        ("a.txt", b"good\nna\xefve\n", 2),
        ("a.csv", "word,weight\ngood,1\nbad,\n", 3),
        ("a.csv", "word,weight\ngood,1,5\n", 2),
        ("a.csv", 'word,weight\ngood,2.5\nbest,"1,200"\n', 3),
        ("a.txt", "good\t2,5\nbest\t1.200\n", 2),
        ("a.txt", "good\t950\nbest\t1,200\n", 2),
        ("a.csv", "id,word\n7,good\n12,bad\n", 1),
        ("a.csv", "nr,word\n1,good\n2,bad\n3,ugly\n", 1),
        ("a.yml", "mood:\n  good: 2\n  bad: n/a\n", 3),
        ("a.csv", "word,arousal,dominance\ngood,1,5\n", 1),
        ("a.csv", "Word,Negative,Positive,Litigious\nLOSS,2009\n", 2),
    ],
)
def test_a_malformed_line_is_named(tmp_path, name, content, line):
    with pytest.raises(DataError) as raised:
        read(tmp_path, name, content)
    assert name in raised.value.cause
    assert raised.value.evidence.startswith(f"Line {line}")
    assert raised.value.hint


def test_yaml_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(read_yaml, "MAX_YAML_NODES", 10_000)
    doubling = "k0: &k0 [a]\n" + "".join(f"k{n}: &k{n} [*k{n - 1}, *k{n - 1}]\n" for n in range(1, 40))
    for content in (doubling, "a: &a [*a]", "[" * 100_000):
        with pytest.raises(DataError, match=r"levels|too deeply"):
            read(tmp_path, "a.yml", content)


def test_a_yaml_tag_runs_nothing(tmp_path):
    assert read(tmp_path, "a.yml", "a: !!python/object/apply:len [word]").entries.rows() == [("word", "a", 1)]


PIECES = [
    *"\t\n\r %()[]{}:,;|\"'*&!#-.?<>@\\_0\0\x85\u2028²é",
    "\n\t",
    ": ",
    "- ",
    "\\ud83d",
    "9" * 5000,
    "nan",
    "<<: ",
]


def mutated(chance):
    name = chance.choice(list(SAMPLES))
    text = SAMPLES[name][0]
    for _ in range(chance.randint(1, 5)):
        start = chance.randrange(len(text) + 1)
        insert = chance.choice(["", chance.choice(PIECES), text[chance.randrange(len(text) + 1) :][:20]])
        text = text[:start] + insert + text[start + chance.choice([0, 0, 1, 3, 30]) :]
    return name, text


def test_a_mutated_file_is_read_or_refused(tmp_path):
    chance = random.Random(1)
    for _ in range(int(os.environ.get("TEXTSPEC_FUZZ", "1500"))):
        name, text = mutated(chance)
        try:
            found = read(tmp_path, name, text)
        except DataError as refusal:
            assert name in refusal.cause
        else:
            assert all(term.strip() and key in found.keys for term, key, _ in found.entries.rows()), text


@pytest.mark.skipif("TEXTSPEC_DATA" not in os.environ, reason="TEXTSPEC_DATA is not set")
def test_published_dictionaries():
    folder = Path(os.environ["TEXTSPEC_DATA"], "dictionaries")
    found = {path.name: read_dictionary([path]) for path in folder.iterdir()}
    assert len(found["RID.CAT"].keys) == 43
    assert found["AFINN-111.txt"].entries.height == 2477
    assert [found[f"hu-liu-{side}.txt"].entries.height for side in ("positive", "negative")] == [2006, 4783]
    master = pl.read_csv(folder / "LM.csv", infer_schema_length=None)
    negative = found["LM.csv"].entries.filter(key="negative")
    assert negative["term"].to_list() == master.filter(pl.col("Negative") > 0)["Word"].to_list()


def test_entries_above_an_empty_row_are_never_dropped_as_a_title(tmp_path):
    (tmp_path / "d.csv").write_text("good\nbad\nawful\n\nterms\nx\n")
    with pytest.raises(DataError, match="may be a header under a title, or an entry"):
        read_dictionary([tmp_path / "d.csv"])


@pytest.mark.parametrize(("head", "weights"), [("sentiment_index", [1, -2]), ("Happiness Index", [7.5, 2])])
def test_an_index_that_no_row_could_be_numbered_by_holds_weights(tmp_path, head, weights):
    (tmp_path / "d.csv").write_text(f"word,{head}\ngood,{weights[0]}\nbad,{weights[1]}\n")
    assert read_dictionary([tmp_path / "d.csv"]).entries["weight"].to_list() == weights
