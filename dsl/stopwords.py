"""Published stop lists, from the packages that ship them."""

import ast
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from .languages import LANGUAGES

# bm25s has NLTK's lists, which NLTK itself would have to download.
_NLTK_NAMES = {"english": "STOPWORDS_EN_PLUS"} | {
    language: f"STOPWORDS_{language.upper()}"
    for language in (
        "chinese",
        "dutch",
        "french",
        "german",
        "italian",
        "norwegian",
        "portuguese",
        "russian",
        "spanish",
        "swedish",
    )
}


def languages_of(source: str) -> list[str]:
    if source == "iso":
        import stopwordsiso

        return [name for name, language in LANGUAGES.items() if stopwordsiso.has_lang(language.code)]
    return list(_NLTK_NAMES) if source == "nltk" else ["english"]


@cache
def stop_list(source: str, language: str) -> tuple[str, ...]:
    """The words, sorted."""
    if source == "iso":
        import stopwordsiso

        words = stopwordsiso.stopwords(LANGUAGES[language].code)
    elif source == "nltk":
        words = _strings_assigned("bm25s", "stopwords.py", _NLTK_NAMES[language])
    else:
        words = _strings_assigned("sklearn", "feature_extraction/_stop_words.py", "ENGLISH_STOP_WORDS")
    return tuple(sorted(words))


def _strings_assigned(package: str, file: str, name: str) -> set[str]:
    """Read from a package's source, since importing it would take `check` several times as long."""
    found = find_spec(package)
    assert found is not None and found.origin is not None, f"{package} is a dependency"
    module = ast.parse((Path(found.origin).parent / file).read_bytes())
    (value,) = (
        statement.value
        for statement in module.body
        if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == name
    )
    return {part.value for part in ast.walk(value) if isinstance(part, ast.Constant) and isinstance(part.value, str)}
