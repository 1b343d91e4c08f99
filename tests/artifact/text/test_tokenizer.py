import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nearword.artifact.text.tokenizer import Tokenizer

CASED = Tokenizer()
LOWER = Tokenizer(lowercase=True)
TURKISH = Tokenizer(language="tr", lowercase=True)
SCOTLAND = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
TEXT = st.text(
    st.sampled_from("aZıİIJΣß7'’.,-_+#@ \t\u00a0\u00ad\u0301\u0307\u030c\u200dकि好吃がน้👍🏽\ufe0f") | st.characters()
)
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize("word", ["हिन्दी", "แข็ง", "مُحَمَّد", "می\u200cخواهم"])
def test_combining_marks_stay_inside_a_word(word):
    assert CASED.tokens(f"({word}),") == [unicodedata.normalize("NFC", word)]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Cafe\u0301", ["café"]),
        ("J\u030cari", ["ǰari"]),
        ("İstanbul Straße KING", ["istanbul", "straße", "king"]),
        ("Don’t e‑mail the U.S. about C++ or C#.", ["don't", "e-mail", "the", "u.s.", "about", "c++", "or", "c#"]),
        ("3.5, 1,000 and 1,2", ["3.5", "1,000", "and", "1", "2"]),
        ("co\u00adoperate—now\u00a0please", ["cooperate", "now", "please"]),
        ("see (https://example.org/a?b=c) www.example.org ann@example.org", ["see"]),
        ("good👍🏽news 👨‍👩‍👧 ❤️ ...", ["good", "👍🏽", "news", "👨\u200d👩\u200d👧", "❤\ufe0f"]),
        ("🇯🇵🇹🇭😀😀1\ufe0f\u20e3 ☺ Sony®™ ©\ufe0f", ["🇯🇵", "🇹🇭", "😀", "😀", "1\ufe0f\u20e3", "☺", "sony", "©\ufe0f"]),
        (f"{SCOTLAND}🏃🏿\u200d♀\ufe0f", [SCOTLAND, "🏃🏿\u200d♀\ufe0f"]),
        # Stored models depend on these cuts.
        ("味道不错，20分钟送到", ["味道", "不错", "20", "分钟", "送到"]),
        ("新しいiPhoneケースとコーヒー", ["新しい", "iphone", "ケース", "と", "コーヒー"]),
        ("ฉันชอบกินข้าว", ["ฉัน", "ชอบ", "กิน", "ข้าว"]),
        ("访问https://example.org/a了解Wi-Fi", ["访问", "了解", "wi-fi"]),
        ("\ufeffhello", ["hello"]),
    ],
)
def test_text_becomes_the_keys_of_a_lower_case_model(text, tokens):
    assert LOWER.tokens(text) == tokens


def test_a_cased_model_keeps_cases_apart():
    assert CASED.tokens("Apple apple, APPLE") == ["Apple", "apple", "APPLE"]


def test_turkish_has_two_letters_i_and_suffixes_after_an_apostrophe():
    assert TURKISH.tokens("KIRMIZI Işık iPhone’un I\u0307ZMİR'de") == ["kırmızı", "ışık", "iphone", "izmir"]


@pytest.mark.parametrize(
    ("token", "parts"), [("e-mail", ["e", "mail"]), ("U.S.", ["U", "S"]), ("C++", ["C"]), ("हिन्दी", ["हिन्दी"])]
)
def test_a_compound_falls_into_its_parts(token, parts):
    assert CASED.parts(token) == parts


def test_item_ids_are_split_only_at_whitespace():
    assert Tokenizer(items=True).tokens("SKU/7,a  e\u0301") == ["SKU/7,a", "e\u0301"]


@pytest.mark.parametrize("tokenizer", [TURKISH, Tokenizer(recut=False), Tokenizer(segments=False, recut=False)])
def test_a_stored_tokenizer_reads_back_equal(tokenizer):
    assert Tokenizer.read(tokenizer.part(), tokenizer.segmenter_part()) == tokenizer


@quick
@given(TEXT, st.sampled_from([CASED, LOWER, TURKISH]))
def test_tokens_are_composed_and_hold_no_whitespace(text, tokenizer):
    for token in tokenizer.tokens(text):
        assert token.split() == [token]
        assert unicodedata.is_normalized("NFC", token)


@quick
@given(TEXT, st.sampled_from([CASED, LOWER, TURKISH]))
def test_decomposed_text_gives_the_same_tokens(text, tokenizer):
    assert tokenizer.tokens(unicodedata.normalize("NFD", text)) == tokenizer.tokens(text)
