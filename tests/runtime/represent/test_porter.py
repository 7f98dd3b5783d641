import itertools
import random

from nltk.stem import PorterStemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from textspec.runtime.represent.porter import porter_stem

ENDINGS = (
    "s ies sses ss ed ied eed ing y ly ally ational tional ency ancy izer bly ently ely ously ization ation ator alism "
    "iveness fulness ousness ality ivity bility fully logy icate ative alize icity ical ful ness al ance ence er ic "
    "able ible ant ement ment ent sion tion ion ou ism ate ity ous ive ize e ll at bl iz tt zz 's"
)


def test_stems_equal_nltks():
    draw, endings = random.Random(1), ENDINGS.split()
    words = {"skies", "dying", "news", "innings", "howe", "Rates", "DYING", "cafés", *ENGLISH_STOP_WORDS, *endings}
    words |= {"".join(letters) for size in range(5) for letters in itertools.product("eiydsl", repeat=size)}
    for _ in range(20_000):
        root = "".join(draw.choices("aeiouyybtrlswxé", k=draw.randrange(6)))
        words.add(root + "".join(draw.choices(endings, k=draw.randint(1, 2))))
    oracle = PorterStemmer()
    assert [word for word in words if porter_stem(word) != oracle.stem(word, to_lowercase=False)] == []
