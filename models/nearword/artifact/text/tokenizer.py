"""The model's one way from text to tokens. Training, documents and drift all go through it."""

from dataclasses import asdict, dataclass

import regex

from nearword.artifact.text.segmenter import (
    SEGMENTER,
    UNSPACED_OR_EMOJI,
    is_emoji,
    needs_segmenting,
    plain_emoji,
    segment,
)
from nearword.artifact.text.unicode import normalized
from nearword.errors import ArtifactError
from nearword.store.part import Part

#: A longer run of letters is never a word worth looking up, hashing or training on.
LONGEST_TOKEN = 256

# `regex`, unlike `re`, keeps combining marks inside a word. U+200C and U+200D join Persian and Indic letters.
_WORD = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c\u200d]*+"
_TOKEN = regex.compile(
    rf"""
      (?:\p{{L}}\.){{2,}}+(?![\p{{L}}\p{{N}}])                       # U.S.
    | {_WORD}(?:(?:['.&_-]|(?<=\d),(?=\d{{3}}(?!\d))){_WORD})*+      # don't, e-mail, 3.5, 1,000
      (?:(?:\+\+|\#)(?![\p{{L}}\p{{N}}]))?                           # C++, C#
    """,
    regex.VERBOSE,
)
_PART = regex.compile(_WORD)
_ADDRESS = regex.compile(r"(?i)(?:\b(?:https?|ftp)://|\bwww\.)\S+|(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)*+")
_INVISIBLE_OR_CURLY = str.maketrans({"’": "'", "‐": "-", "‑": "-", "\u00ad": None})
_DOTTED_I_LANGUAGES = ("tr", "az")


@dataclass(frozen=True)
class Tokenizer:
    """Whitespace always separates, so `tokens(text)` is the `split` of each of `text.split()`."""

    #: An ISO 639-1 code. Only Turkish and Azerbaijani change anything: their i, and suffixes after an apostrophe.
    language: str | None = None
    #: The model was trained on lower-cased text.
    lowercase: bool = False
    #: Keys are ids: nothing but whitespace splits them, and they are never normalised.
    items: bool = False
    #: Training joined collocations, so every key with the joiner is one, however few they are.
    phrases: bool = False
    #: Scripts without spaces are cut into words, and emoji are tokens. False for a model stored without a segmenter.
    segments: bool = True
    #: Another segmenter may have cut the keys, so this one's words are joined and split to find them.
    recut: bool = True

    @classmethod
    def read(cls, part: Part, segmenter: Part | None) -> "Tokenizer":
        if segmenter and (name := segmenter.settings["name"]) != SEGMENTER:
            raise ArtifactError(f"The model cuts words with {name!r}, which this release lacks. Upgrade Nearword.")
        recut = bool(segmenter and segmenter.settings["recut"])
        return cls(**part.settings, segments=segmenter is not None, recut=recut)

    def part(self) -> Part:
        return Part(settings={name: value for name, value in asdict(self).items() if name not in ("segments", "recut")})

    def segmenter_part(self) -> Part | None:
        """A part of its own, so that a release without a segmenter refuses the model by its name."""
        return Part(settings={"name": SEGMENTER, "recut": self.recut}) if self.segments and not self.items else None

    @property
    def dotted_i(self) -> bool:
        return self.language in _DOTTED_I_LANGUAGES

    def tokens(self, text: str) -> list[str]:
        return [token for chunk in text.split() for token in self.split(chunk)]

    def split(self, chunk: str) -> list[str]:
        """The normalised tokens of a run of text without whitespace.

        Punctuation, URLs and e-mail addresses are dropped. Compounds stay whole: see `parts`.
        """
        if self.items:
            return [chunk]
        if chunk.isascii() and chunk.isalnum():
            return [self.lower(chunk) if self.lowercase else chunk]
        if self.cuts(chunk):
            return [token for run in self.runs(chunk) for token in run]
        return self._spaced(self.normalize(chunk))

    def cuts(self, chunk: str) -> bool:
        """Whether the segmenter has a say in the tokens of `chunk`."""
        return self.segments and not self.items and needs_segmenting(chunk)

    def runs(self, chunk: str) -> list[list[str]]:
        """`split`, with the words that touch each other in one list, as those of a Chinese clause do."""
        if not self.cuts(chunk):
            return [[token] for token in self.split(chunk)]
        runs: list[list[str]] = []
        touching = False
        for at, piece in enumerate(UNSPACED_OR_EMOJI.split(self.normalize(chunk))):
            # An underscore joins the words of a phrase.
            if not piece or not (piece := piece.strip("_")):
                continue
            if at % 3 == 2:
                runs.append([piece])
                touching = False
                continue
            found = [segment(piece)] if at % 3 else [[token] for token in self._spaced(piece)]
            joined = touching and bool(found) and piece.startswith(found[0][0])
            touching = bool(found) and piece.endswith(found[-1][-1])
            if joined:
                runs[-1] += found.pop(0)
            runs += found
        return runs

    def _spaced(self, text: str) -> list[str]:
        found = _TOKEN.findall(_ADDRESS.sub(" ", text) if "." in text or ":" in text or "@" in text else text)
        return [self.without_suffixes(token) for token in found] if self.dotted_i else found

    def parts(self, token: str) -> list[str]:
        """What to look up in place of a compound that the model lacks: `e` and `mail` for `e-mail`, 👍 for 👍🏽."""
        if self.items or token.isalnum():
            return [token]
        return [plain_emoji(token)] if self.segments and is_emoji(token) else _PART.findall(token)

    def normalize(self, text: str) -> str:
        """`text` spelled as training would have seen it."""
        if self.items:
            return text
        if not text.isascii():
            text = normalized("NFC", text.translate(_INVISIBLE_OR_CURLY))
        # Some small letters have a composed form that their capitals lack: ǰ, ΐ.
        return normalized("NFC", self.lower(text)) if self.lowercase else text

    def lower(self, text: str) -> str:
        # `str.lower` turns İ into an i and a stray combining dot.
        return (text.replace("I", "ı") if self.dotted_i else text).replace("İ", "i").lower()

    def without_suffixes(self, token: str) -> str:
        """Turkish writes a name's suffixes after an apostrophe: iPhone'un."""
        return token.partition("'")[0] if self.dotted_i else token
