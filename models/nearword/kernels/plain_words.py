"""Looking up the words of texts that need no tokenizer: letters and digits, with punctuation around them at most.

Those are nearly all of a text. Every other run of text between spaces is handed back, to be tokenized.
"""

from typing import NamedTuple

from nearword.kernels.characters import character_at, sketch
from nearword.kernels.hashing import END, Buckets, Keys, candidates, digest, end_of, fetch_keys, row_of
from nearword.kernels.machine_code import kernel
from nearword.kernels.operands import Bytes, Int32Rows, Int64Rows, Int64s, UInt32s, Utf8

#: Precedes each token of a list, which is taken as it is. UTF-8 never holds this byte.
GIVEN = 0xFE
#: In place of a row: no key is spelled like the word; the tokenizer must decide.
UNKNOWN, UNSETTLED = -1, -2

# Classes of characters. A word has those of all its characters.
#: No normalisation changes the first. The second is a key as it is or not at all, as far as this can tell.
BARE, ACCENTED = 0, 1
#: ASCII only.
CAPITAL = 2
#: Dropped at either end of a word. Inside one, the second makes a compound.
PUNCTUATION, HYPHEN = 4, 8
SPACE, OTHER = 16, 32
_TOKEN = 64

_LONGEST_WORD = 256
_POINT, _COMMA, _ZERO, _NINE, _W = b".,09w"


class Lexicon(NamedTuple):
    keys: Keys
    #: The keys that have another plainest form, by that form, and `sketch` of every key's.
    spellings: Buckets
    letters: UInt32s
    lengths: Bytes
    #: By code point. The last is for all above it.
    classes: Bytes
    #: Whether the tokenizer lowers case, and whether a word may be found in another spelling.
    lowers: bool
    normalizes: bool


class Reading(NamedTuple):
    #: For each word: its row, and 1 if it was found in another case.
    records: Int32Rows
    bounds: Int64s
    #: Lists of the unknown words and of the unsettled runs, and how many bytes each has.
    unknown: Bytes
    unsettled: Bytes
    sizes: Int64s


@kernel()
def read_words(lexicon: Lexicon, texts: bytes, lowered: bytes, pending: Int64Rows, reading: Reading) -> int:
    """`lowered` is the list `texts` with ASCII in lower case. `pending` has six rows, as long as a batch of look-ups."""
    starts, ends, firsts, lasts, kinds, hashes = pending[0], pending[1], pending[2], pending[3], pending[4], pending[5]
    at = count = text = unknown = unsettled = reading.bounds[0] = 0
    while at < len(texts):
        waiting = 0
        while at < len(texts) and waiting < len(hashes):
            if texts[at] == END:
                text, at = text + 1, at + 1
                reading.bounds[text] = count + waiting
                continue
            starts[waiting] = at
            firsts[waiting], lasts[waiting], kinds[waiting], ends[waiting], at = _run(
                lexicon.classes, lowered, texts, at
            )
            if firsts[waiting] >= 0:
                typed = lowered if lexicon.lowers and kinds[waiting] != _TOKEN else texts
                hashes[waiting] = 0 if kinds[waiting] & OTHER else digest(typed[firsts[waiting] : lasts[waiting]])
                waiting += 1
        fetch_keys(lexicon.keys, hashes[:waiting])
        for each in range(waiting):
            plain = lowered[firsts[each] : lasts[each]]
            word = plain if lexicon.lowers and kinds[each] != _TOKEN else texts[firsts[each] : lasts[each]]
            row, normalized = _settle(lexicon, word, plain, kinds[each], hashes[each])
            record, count = reading.records[count], count + 1
            record[:] = 0
            record[0], record[1] = row, normalized
            if row == UNKNOWN:
                unknown = _append(word, reading.unknown, unknown)
            elif row == UNSETTLED:
                unsettled = _append(texts[starts[each] : ends[each]], reading.unsettled, unsettled)
    reading.sizes[0], reading.sizes[1] = unknown, unsettled
    return count


def _run(classes: Bytes, lowered: Utf8, texts: Utf8, at: int) -> tuple[int, int, int, int, int]:
    """Of the run at `at`: where its word starts (or -1) and ends, the word's class, its own end, and the next's start."""
    if texts[at] == GIVEN:
        end = end_of(texts, at + 1, GIVEN)
        return at + 1, end, _TOKEN, end, end
    first, last, kinds, following = -1, -1, BARE, at
    while at < len(texts) and texts[at] != END:
        point, following = character_at(texts, at)
        kind = classes[min(point, len(classes) - 1)]
        if kind == SPACE:
            break
        if not kind & (PUNCTUATION | HYPHEN):
            if first < 0:
                first = at
            elif last < at:
                kinds |= HYPHEN if last + 1 == at and _joins(classes, texts, last) else OTHER
            last, kinds = following, kinds | kind
        at = following
    if 0 < last < at - 1 and texts[last] == _POINT and lowered[last - 1] == _W:  # `www.` starts an address
        kinds |= OTHER
    return first, last, kinds, at, following


def _joins(classes: Bytes, texts: Utf8, at: int) -> bool:
    """As in `e-mail`, `3.5` and `1,000`."""
    digits = 0
    while digits < 4 and _ZERO <= texts[at + 1 + digits] <= _NINE:
        digits += 1
    in_number = (texts[at] == _POINT and digits > 0) or (texts[at] == _COMMA and digits == 3)
    return bool(classes[texts[at]] == HYPHEN or (in_number and _ZERO <= texts[at - 1] <= _NINE))


def _settle(lexicon: Lexicon, word: Utf8, plain: Utf8, kinds: int, hashed: int) -> tuple[int, bool]:
    row = -1 if kinds & OTHER else row_of(lexicon.keys, word, hashed)
    if row >= 0:
        return row, False
    if kinds & (OTHER | HYPHEN | _TOKEN) or len(word) > _LONGEST_WORD:
        return UNSETTLED, False
    if not lexicon.normalizes:
        return UNKNOWN, False
    hashed = digest(plain) if kinds & CAPITAL else hashed
    if kinds & ACCENTED or _may_be_respelled(lexicon, plain, hashed):
        return UNSETTLED, False
    row = row_of(lexicon.keys, plain, hashed) if kinds & CAPITAL else UNKNOWN
    return row, row >= 0


def _may_be_respelled(lexicon: Lexicon, plain: Utf8, hashed: int) -> bool:
    found = False
    for row in candidates(lexicon.spellings, hashed):
        found |= (lexicon.letters[row] + 0, lexicon.lengths[row] + 0) == sketch(plain)
    return found


def _append(word: Utf8, listed: Bytes, size: int) -> int:
    for at in range(len(word)):
        listed[size + at] = word[at]
    listed[size + len(word)] = END
    return size + len(word) + 1
