"""The forms in which words and identifiers are indexed and looked up."""

from __future__ import annotations

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from waypost.base.words import spaced

_ASCII_WORD = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
_KEEP_ASCII_WORDS = bytes(byte if byte in _ASCII_WORD else 32 for byte in range(256))
_KEEP_WORDS = bytes(byte if byte in _ASCII_WORD or byte > 127 or byte == 10 else 32 for byte in range(256))
_STYLE = str.maketrans("", "", "_- $?!=~")
_LONGEST_WORD = 40
_MOST_REMEMBERED = 200_000
_BREAK = "0qq0"
"""A word that the stemmer leaves alone. It marks where one token's stems end."""


def analyzer(tokenizer: Tokenizer, *filters: Filter) -> TextAnalyzer:
    builder = TextAnalyzerBuilder(tokenizer)
    for each in filters:
        builder = builder.filter(each)
    return builder.build()


_STEMMER = analyzer(
    Tokenizer.simple(), Filter.remove_long(_LONGEST_WORD), Filter.lowercase(), Filter.stemmer("english")
)


def stems(text: str) -> list[str]:
    return _STEMMER.analyze(spaced(text))


def unsplit_stems(text: str) -> list[str]:
    """`ChangeList` must answer to `changelist` too."""
    return _STEMMER.analyze(text)


def words_only(text: str) -> bytes:
    """The text with its lines and words, and spaces for all else. Splitting this is far quicker than a pattern."""
    return text.encode().translate(_KEEP_WORDS)


def identifiers(words: bytes) -> str:
    """The runs of ASCII letters, digits and underscores. They tell which files can hold a given name."""
    return words.translate(_KEEP_ASCII_WORDS).lower().decode()


def folded(name: str) -> str:
    """A name without its case style, so that `get_user` and `GetUser` are the same."""
    return name.lower().translate(_STYLE)


def all_folded(names: list[str]) -> list[str]:
    return folded("\0".join(names)).split("\0") if names else []


class Vocabulary(dict[bytes, str]):
    """The stems of each token seen so far. Stemming is the dearest step of indexing, and code repeats itself."""

    def learn(self, tokens: set[bytes]) -> None:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        new = [token for token in tokens if token not in self]
        stemmed = " ".join(stems(f" {_BREAK} ".encode().join(new).decode())).split(_BREAK)
        if len(stemmed) != len(new):  # a token held the marker itself
            stemmed = [" ".join(stems(token.decode())) for token in new]
        self.update(zip(new, stemmed, strict=True))

    def stems_of(self, words: bytes) -> str:
        return " ".join(map(self.__getitem__, words.split()))
