"""The settings of a tokenizer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TokenRules:
    """How text becomes terms: lower, split, drop, stem, n-grams. `ngrams` holds every length that is wanted."""

    preset: str = "words"
    pattern: str | None = None
    lower: bool = True
    numbers: bool = True
    min_chars: int = 1
    stopwords: tuple[str, ...] = ()
    stem: str = "none"
    language: str = "english"
    ngrams: tuple[int, ...] = (1,)

    @property
    def normalizes(self) -> bool:
        """Whether the text goes through NFKC and has its apostrophes straightened."""
        return self.preset == "words" and self.pattern is None
