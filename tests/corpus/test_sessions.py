import random

import pytest

from nearword.corpus.documents import Corpus
from nearword.corpus.sessions import sessions
from nearword.errors import InputError


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "007 A-1\n\n7.0\tb\u00a0c\n"),
        ("a.txt", "session,item\n1,007\n2,7.0\n1,A-1\n2,b\u00a0c\n,lost\n"),
        ("a.csv", "User ID;Item ID;Timestamp\n1;A-1;10\n2;7.0;1\n1;007;9\n2;b\u00a0c;1\n"),
        ("a.jsonl", '{"items": ["007", "A-1"]}\n{"items": ["7.0", "b\u00a0c"]}'),
        ("a.jsonl", '["007", "A-1"]\n["7.0", "b\u00a0c"]'),
        (
            "a.parquet",
            {
                "session": [1, 2, 2, 1],
                "item": ["A-1", "7.0", "b\u00a0c", "007"],
                "time": ["2024-01-01T09:00Z", "2024-01-01", "2024-01-02", "2024-01-01T10:00+02:00"],
            },
        ),
    ],
)
def test_every_layout_gives_the_same_sessions_with_ids_untouched(saved, name, content):
    assert list(sessions(Corpus([saved(name, content)]))) == [["007", "A-1"], ["7.0", "b\u00a0c"]]


def test_shuffled_events_are_grouped_across_files(saved):
    expected = [[f"item {owner}.{turn}" for turn in range(1 + owner % 30)] for owner in range(200)]
    rows = [f"{owner},{item},{turn}\n" for owner, items in enumerate(expected) for turn, item in enumerate(items)]
    random.Random(0).shuffle(rows)
    files = [saved(f"{part}.csv", "who,what,when\n" + "".join(rows[part::2])) for part in range(2)]
    assert sorted(sessions(Corpus(files, id_field="who", text_field="what", fields="when"))) == sorted(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [("s1,a\ns1,b\n", "first row must name"), ("session,item,time\n1,a,01/02/2024\n", "line 2: .*'01/02/2024'")],
)
def test_a_log_that_would_need_a_guess_is_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        list(sessions(Corpus([saved("a.csv", text)])))
