"""Looking up the words of texts that need no tokenizer: letters and digits, with punctuation around them at most.

Those are nearly all of a text. Every other run of text between spaces is handed back, to be tokenized.
"""

from typing import NamedTuple

from nearword.kernels.characters import character_at, sketch
from nearword.kernels.hashing import END, Buckets, Keys, candidates, digest, end_of, fetch_keys, row_of
from nearword.kernels.machine_code import kernel
from nearword.kernels.operands import Bytes, Int32Rows, Int32s, Int64Rows, Int64s, UInt32s, Utf8

#: Precedes each token of a list, which is taken as it is. UTF-8 never holds this byte.
GIVEN = 0xFE
#: In place of a row: no key is spelled like the word; the tokenizer must decide.
UNKNOWN, UNSETTLED = -1, -2

# Classes of characters. A word has those of all its characters.
#: No normalisation changes the first. The second needs the resolver, unless the word is a key as it stands.
BARE, ACCENTED = 0, 1
#: ASCII only.
CAPITAL = 2
#: Dropped at either end of a word. Inside one, the second makes a compound.
PUNCTUATION, JOINER = 4, 8
SPACE, OTHER = 16, 32
_DOTTED, _TOKEN = 64, 128

# Places in `Lexicon.sources`, and in `Reading.filled`.
_AS_KEY, _IN_ANOTHER_CASE, _NOT_FOUND = range(3)
_RECORDS, _UNKNOWN_BYTES, _UNSETTLED_BYTES = range(3)

_LONGEST_WORD = 256
_SPACE, _POINT, _COMMA, _ZERO, _NINE, _W = b" .,09w"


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
    #: What a record says of a key, of one in another case, and of an unknown word.
    sources: Int32s


class Reading(NamedTuple):
    #: For each word, its row and its source.
    records: Int32Rows
    bounds: Int64s
    #: The unknown words, each with a space after it, and the list of unsettled runs.
    unknown: Bytes
    unsettled: Bytes
    #: How much of `records`, `unknown` and `unsettled` is filled.
    filled: Int64s


@kernel(nogil=True)
def read_words(lexicon: Lexicon, texts: bytes, lowered: bytes, runs: Int64Rows, reading: Reading) -> int:
    """`lowered` is the list `texts` with ASCII in lower case. `runs` has six rows, for a batch of look-ups."""
    starts, ends, firsts, lasts, kinds, hashes = runs[0], runs[1], runs[2], runs[3], runs[4], runs[5]
    reading.filled[:] = reading.bounds[0] = at = 0
    for text in range(1, len(reading.bounds)):
        while texts[at] != END:
            count = 0
            while texts[at] != END and count < len(hashes):
                starts[count] = at
                firsts[count], lasts[count], kinds[count], ends[count], at = _run(lexicon.classes, texts, at)
                if firsts[count] >= 0:
                    typed = lowered if lexicon.lowers and kinds[count] != _TOKEN else texts
                    hashes[count] = 0 if kinds[count] & OTHER else digest(typed[firsts[count] : lasts[count]])
                    count += 1
            fetch_keys(lexicon.keys, hashes[:count])
            for run in range(count):
                plain = lowered[firsts[run] : lasts[run]]
                word = plain if lexicon.lowers and kinds[run] != _TOKEN else texts[firsts[run] : lasts[run]]
                if not _settle(lexicon, word, plain, kinds[run], hashes[run], reading):
                    _record(reading, UNSETTLED, 0)
                    reading.filled[_UNSETTLED_BYTES] = _append(
                        texts[starts[run] : ends[run]], END, reading.unsettled, reading.filled[_UNSETTLED_BYTES]
                    )
        reading.bounds[text], at = reading.filled[_RECORDS], at + 1
    return 0


@kernel(nogil=True)
def splice(records: Int32Rows, bounds: Int64s, counts: Int64s, tokens: Int32Rows, spliced: Int32Rows) -> int:
    """Puts the next of `counts` of `tokens` in the place of each unsettled record, and moves `bounds` to match."""
    start = runs = taken = size = 0
    for text in range(1, len(bounds)):
        for at in range(start, bounds[text]):
            source = records[at : at + 1]
            if records[at, 0] == UNSETTLED:
                source, taken, runs = tokens[taken : taken + counts[runs]], taken + counts[runs], runs + 1
            for token in range(len(source)):
                for field in range(source.shape[1]):
                    spliced[size, field] = source[token, field]
                size += 1
        start, bounds[text] = bounds[text], size
    return size


def _run(classes: Bytes, texts: Utf8, at: int) -> tuple[int, int, int, int, int]:
    """Where the run's word starts (or -1) and ends, the word's classes, where the run ends and the next starts."""
    if texts[at] == GIVEN:
        end = end_of(texts, at + 1, GIVEN)
        return at + 1, end, _TOKEN, end, end
    first, last, kinds, following = -1, -1, BARE, at
    while texts[at] != END:
        point, following = character_at(texts, at)
        kind = classes[min(point, len(classes) - 1)]
        if kind == SPACE:
            break
        if not kind & (PUNCTUATION | JOINER):
            if first < 0:
                first = at
            elif last < at:
                kinds |= _joint(classes, texts, last) if last + 1 == at else OTHER
            last, kinds = following, kinds | kind
        at = following
    # The point may end `U.S.`, or start an address after `www`.
    if 0 < last < at and texts[last] == _POINT and (kinds & _DOTTED or (last + 1 < at and _is_w(texts[last - 1]))):
        kinds |= OTHER
    return first, last, kinds, at, following


def _joint(classes: Bytes, texts: Utf8, at: int) -> int:
    """The classes that one mark gives the word around it, as in `e-mail`, `3.5` and `1,000`."""
    if texts[at] == _POINT:
        return OTHER if _is_w(texts[at - 1]) else JOINER | _DOTTED
    digits = 0
    while digits < 4 and _ZERO <= texts[at + 1 + digits] <= _NINE:
        digits += 1
    in_number = texts[at] == _COMMA and digits == 3 and _ZERO <= texts[at - 1] <= _NINE
    return JOINER if in_number or classes[texts[at]] == JOINER else OTHER


def _is_w(byte: int) -> bool:
    return byte | 32 == _W


def _settle(lexicon: Lexicon, word: Utf8, plain: Utf8, kinds: int, hashed: int, reading: Reading) -> bool:
    """Records the word or, if it is a compound and no key, its parts. If it cannot, it records nothing."""
    records, unknown = reading.filled[_RECORDS], reading.filled[_UNKNOWN_BYTES]
    start, end = 0, len(word)
    while True:
        row, source = _look_up(lexicon, word[start:end], plain[start:end], kinds, hashed)
        if row == UNSETTLED:
            reading.filled[_RECORDS], reading.filled[_UNKNOWN_BYTES] = records, unknown
            return False
        if row == UNKNOWN and kinds & JOINER:
            kinds, end = kinds & ~JOINER, -1
        else:
            _record(reading, row, lexicon.sources[source])
            if row == UNKNOWN:
                reading.filled[_UNKNOWN_BYTES] = _append(
                    word[start:end], _SPACE, reading.unknown, reading.filled[_UNKNOWN_BYTES]
                )
            if end == len(word):
                return True
        start = end = end + 1
        while end < len(word) and (word[end] >= 0x80 or not lexicon.classes[word[end]] & (PUNCTUATION | JOINER)):
            end += 1
        hashed = digest(word[start:end])


def _look_up(lexicon: Lexicon, word: Utf8, plain: Utf8, kinds: int, hashed: int) -> tuple[int, int]:
    """A row, and a place in `sources`."""
    row = UNKNOWN if kinds & OTHER else row_of(lexicon.keys, word, hashed)
    if row >= 0:
        return row, _AS_KEY
    if kinds & (OTHER | _TOKEN) or len(word) > _LONGEST_WORD:
        return UNSETTLED, _NOT_FOUND
    if not lexicon.normalizes:
        return UNKNOWN, _NOT_FOUND
    hashed = digest(plain) if kinds & CAPITAL else hashed
    if kinds & ACCENTED or _may_be_respelled(lexicon, plain, hashed):
        return UNSETTLED, _NOT_FOUND
    row = row_of(lexicon.keys, plain, hashed) if kinds & CAPITAL else UNKNOWN
    return row, _IN_ANOTHER_CASE if row >= 0 else _NOT_FOUND


def _may_be_respelled(lexicon: Lexicon, plain: Utf8, hashed: int) -> bool:
    found = False
    for row in candidates(lexicon.spellings, hashed):
        found |= (lexicon.letters[row] + 0, lexicon.lengths[row] + 0) == sketch(plain)
    return found


def _record(reading: Reading, row: int, source: int) -> None:
    record = reading.records[reading.filled[_RECORDS]]
    record[0], record[1], record[2], record[3] = row, source, 0, 0
    reading.filled[_RECORDS] += 1


def _append(word: Utf8, mark: int, listed: Bytes, size: int) -> int:
    for at in range(len(word)):
        listed[size + at] = word[at]
    listed[size + len(word)] = mark
    return size + len(word) + 1
