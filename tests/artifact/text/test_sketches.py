from random import Random

import pytest
from rapidfuzz.distance import OSA

from nearword.artifact.text.sketches import alike, sketches


@pytest.mark.parametrize("letters", ["abcdefghijkl", "абвгдежз-_1é😀"])
@pytest.mark.parametrize("edits", [1, 2])
def test_no_word_within_the_edits_is_screened_out(letters, edits):
    chance = Random(edits)
    words = ["".join(chance.choices(letters, k=chance.randint(1, 7))) for _ in range(5001)]
    for word in words[:20]:
        found = alike(word, edits, len(words), *sketches(words)).tolist()

        assert {at for at, each in enumerate(words) if OSA.distance(word, each) <= edits} <= set(found)
        assert len(set(found)) == len(found) < len(words) / 2


def test_a_full_distance_leaves_room_for_nearer_words():
    words = ["abxy"] * 5000 + ["abcx", "abcd"]
    assert alike("abcd", 2, 3, *sketches(words)).tolist() == [5001, 5000, 0, 1, 2]
