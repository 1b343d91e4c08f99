import random
from collections import Counter
from itertools import pairwise

import pytest

from nearword.artifact.pieces import Splitter
from nearword.training.segmenting import _merges, learn_pieces


@pytest.mark.parametrize("seed", range(5))
def test_merges_equal_those_of_recounting_every_pair(seed):
    chance = random.Random(seed)
    words = {"".join(chance.choices("abc", k=chance.randint(1, 8))): chance.randint(1, 9) for _ in range(40)}
    spellings, expected = {word: f" {'  '.join(word)} " for word in words}, []
    for _ in range(12):
        totals = Counter()
        for word, spelling in spellings.items():
            for pair in pairwise(spelling.split()):
                totals[pair] += words[word]
        shared = [pair for pair in totals if sum(pair in pairwise(each.split()) for each in spellings.values()) > 1]
        first, second = min(shared, key=lambda pair: (-totals[pair], pair))
        expected.append((first, second))
        spellings = {
            word: each.replace(f" {first}  {second} ", f" {first}{second} ") for word, each in spellings.items()
        }
    assert _merges(words, 12) == expected


@pytest.mark.parametrize("kind", ["bpe", "unigram"])
def test_every_word_can_be_spelled(kind):
    words = ["otter", "otters", "çanta", "हिन्दी", "c++", "new_york", "a"]
    splitter = Splitter(learn_pieces(dict.fromkeys(words, 3), kind))
    for word in [*words, "tançak"]:
        assert "".join(splitter.tokenizer.decode_tokens(splitter.rows(word))) == f"▁{word}"
