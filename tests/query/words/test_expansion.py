"""`distinct`, `expand` and the synonyms file."""

import re

import pytest

from nearword.artifact.text.tokenizer import Tokenizer
from nearword.formats.writers.solr import rules
from nearword.query.results import Neighbor, Term
from nearword.query.words.variants import Variants


@pytest.mark.parametrize(
    "pair",
    ["king Kings", "e-mail email", "color colour", "run running", "café cafe", "receive recieve", "кошка кошками"],
)
def test_spellings_and_inflections_are_variants(pair):
    first, second = pair.split()
    assert not Variants(Tokenizer(), [first]).is_new(second)


@pytest.mark.parametrize(
    "pair", ["king kingdom", "iran iraq", "iceland ireland", "austria australia", "128gb 129gb", "3.5 35", "c c++"]
)
def test_words_that_only_look_alike_are_not(pair):
    first, second = pair.split()
    assert Variants(Tokenizer(), [first]).is_new(second)


def test_item_ids_have_no_variants():
    assert Variants(Tokenizer(items=True), ["shoes"]).is_new("Shoes")


def test_distinct_still_gives_k_words_in_order(demo):
    crowded, distinct = (
        demo.neighbors("violin", k=200, exact=True),
        demo.neighbors("violin", k=40, distinct=True, exact=True),
    )
    assert "violins" in crowded.words[:40]
    assert (len(distinct), "violins" in distinct.words) == (40, False)
    assert list(distinct) == [each for each in crowded if each.word in distinct.words]


def test_expand_corrects_and_leaves_stop_words_and_digits_alone(demo):
    stop, size, typo, word = demo.expand("The 128gb guitarr Violin violin")
    assert (stop, size) == (("the", "vocabulary", [], []), ("128gb", size.source, [], []))
    assert (typo.source, typo.corrections[0]) == ("subword", "guitar")
    assert word.expansions
    assert demo.artifact.random_pairs.percentile_of(min(score for _, score in word.expansions)) >= 99.8


def test_a_slip_is_expanded_through_its_correction(demo):
    (typo,), (word,) = (demo.expand(text) for text in ("guitarr", "guitar"))
    assert (typo.source, typo.expansions) == ("subword", word.expansions)


def test_a_blocked_pair_holds_both_ways_and_in_any_inflection(demo):
    def expansions(text, **options):
        return [word for word, _ in demo.expand(text, min_percentile=90, **options)[0].expansions]

    assert "cello" in expansions("violin")
    blocked = expansions("violin", block=[("Cellos", "violin")])
    assert (len(blocked), "cello" in blocked) == (10, False)


def test_the_parts_of_a_contraction_are_left_alone(make_model):
    model = make_model(["don", "t", "men", "s", "roy", "women"])
    expanded = {term.term: term.expansions for term in model.expand("men's don't", min_percentile=0)}
    assert ([term for term in expanded if expanded[term]], "s" in dict(expanded["men"])) == (["men"], False)


def test_a_phrase_is_written_with_spaces():
    term = Term("new_york", "vocabulary", [], [Neighbor("__init__", 1)])
    assert list(rules([term], phrases=True)) == ["new york => new york, __init__\n"]


def parse(line):
    """As Lucene does: a backslash keeps the next character, and parts are trimmed."""
    pieces = re.findall(r"\\.|=>|.", line.rstrip("\n"))
    marked = "".join({"=>": "\0", ",": "\1"}.get(piece, piece[-1]) for piece in pieces)
    return [[word.strip() for word in side.split("\1")] for side in marked.split("\0")]


def test_odd_keys_survive_the_synonyms_file():
    keys = ["#c,d", "red fox", "x=>y", "back\\slash", "end\\"]
    (line,) = rules([Term(keys[0], "vocabulary", [], [Neighbor(key, 1) for key in [*keys[1:], "line\nbreak"]])])
    assert (parse(line), line[0]) == ([keys[:1], keys], "\\")


def test_the_synonyms_file_holds_the_expansions_of_the_terms_given(cli, demo, tmp_path):
    (tmp_path / "terms.txt").write_text("the violin\n\nguitarr\n")
    (tmp_path / "block.csv").write_text("\ufeffviolin;piano\r\n;\r\n")
    files = "--terms", tmp_path / "terms.txt", "--block", tmp_path / "block.csv", "-o", tmp_path / "synonyms.txt"
    assert cli("export", "demo", "--format", "solr", *files).status == 0
    violin, typo = map(parse, (tmp_path / "synonyms.txt").read_text().splitlines()[1:])
    (term,) = demo.expand("violin", block=[("violin", "piano")])
    assert violin == [["violin"], ["violin", *(word for word, _ in term.expansions)]]
    assert typo[1][:2] == ["guitarr", "guitar"]
