"""The kernel that reads plain words, against the tokenizer and the resolver that it stands in front of."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nearword.artifact.text.tokenizer import Tokenizer
from nearword.query.plain_reader import PlainReader
from nearword.query.resolver import SOURCES, Resolver

KEYS = [
    "a",
    "b",
    "ab",
    "Ba",
    "w",
    "www",
    "é",
    "bé",
    "я",
    "й",
    "ß",
    "ı",
    "i",
    "1",
    "1.1",
    "1,000",
    "a-b",
    "a'b",
    "a.b.",
    "a.b",
]
PIECES = [*KEYS, *"AIÉЯss0.,-'’\"(!…@/+_ \n\u00a0\u3000\u0301\0\ud800😀中", "000", "http://", "x" * 130]
TOKENIZERS = {
    "cased": Tokenizer(),
    "lower": Tokenizer(lowercase=True),
    "turkish": Tokenizer(language="tr", lowercase=True),
    "items": Tokenizer(items=True),
}
PARTS = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)


@pytest.fixture(scope="module", params=TOKENIZERS)
def model(request, make_model):
    return make_model(KEYS, tokenizer=TOKENIZERS[request.param])


def by_the_tokenizer(model, text, lookup):
    resolver = Resolver(model.artifact)
    if not isinstance(text, str):
        return [resolver.resolve(token, lookup) for token in text]
    tokens = (token for chunk in text.split() for run in resolver.runs(chunk) for token in run)
    return [found for token in tokens for found in resolver.resolve_token(token, lookup)]


@settings(max_examples=150)
@given(
    texts=st.lists(st.lists(PARTS, max_size=40).map(" ".join) | st.lists(PARTS, max_size=4), max_size=3),
    lookup=st.sampled_from(["exact", "normalized"]),
)
def test_every_text_is_read_as_the_tokenizer_reads_it(model, texts, lookup):
    expected = [by_the_tokenizer(model, text, lookup) for text in texts]
    found, tokens = [each for text in expected for each in text], model.reader.read(texts, lookup)
    assert tokens.rows.tolist() == [-1 if each.row is None else each.row for each in found]
    assert [SOURCES[code] for code in tokens.sources] == [each.source for each in found]
    assert tokens.oov == [each for each in found if each.row is None]
    assert tokens.bounds == [sum(map(len, expected[:at])) for at in range(len(texts) + 1)]


def test_ordinary_prose_needs_no_tokenizer(make_model):
    model = make_model(["the", "king", "don't", "e-mail", "1,000.5", "чай"])
    words = PlainReader(model.artifact, "subword").read(["The “king”, (e-mail) - don't! 1,000.5 чай zork U.S."])
    assert (words.records[:, 0].tolist(), words.unknown) == ([0, 1, 3, 2, 4, 5, -1, -2], b"zork ")
    assert words.unsettled == [b"U.S."]
