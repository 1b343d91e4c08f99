"""Benchmark files: pairs of words with people's ratings, and analogy questions."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple, TypeVar

from nearword.corpus.cells import Column
from nearword.corpus.files import Member, check_encoding, decode, find_files, read_file
from nearword.corpus.table import simplified
from nearword.errors import InputError

T = TypeVar("T")

_RATING_COLUMNS = ("score", "similarity", "rating", "simlex999", "human(mean)")
_QUESTION_HEADERS = (list("abcd"), ["a", "b", "c", "expected"], ["word1", "word2", "word3", "word4"])
_CATEGORY_MARK = ":"


class Rating(NamedTuple):
    first: str
    second: str
    score: float


class Question(NamedTuple):
    """`a` is to `b` as `c` is to `d`."""

    a: str
    b: str
    c: str
    d: str
    category: str


class Benchmarks(NamedTuple):
    similarity: dict[str, list[Rating]]
    analogy: dict[str, list[Question]]


def load_benchmarks(
    similarity: Sequence[Path] = (), analogy: Sequence[Path] = (), encoding: str = "utf-8"
) -> Benchmarks:
    """The three sets that gensim ships, and the user's own under their files' names."""
    check_encoding(encoding)
    shipped = Path(str(distribution("gensim").locate_file("gensim/test/test_data")))
    ratings = {"wordsim353": shipped / "wordsim353.tsv", "simlex999": shipped / "simlex999.txt"}
    return Benchmarks(
        _named(read_ratings, ratings, similarity, encoding),
        _named(read_questions, {"google": shipped / "questions-words.txt"}, analogy, encoding),
    )


def _named(
    read: Callable[[Path, str], T], shipped: dict[str, Path], own: Sequence[Path], encoding: str
) -> dict[str, T]:
    sets = {name: read(path, "utf-8") for name, path in shipped.items()}
    for path in own:
        name = path.name.partition(".")[0] or path.name
        sets[str(path.absolute()) if name in sets else name] = read(path, encoding)
    return sets


def read_ratings(path: Path, encoding: str = "utf-8") -> list[Rating]:
    """Two words and a number on each line. Column names may come first, and may say which column has the number."""

    def reader(member: Member) -> Iterator[Rating]:
        rows, words, rating = list(_rows(member, encoding, 3)), slice(2), 2
        start = next((at for at, (_, cells) in enumerate(rows) if any(map(_is_number, cells[2:]))), len(rows))
        head, rows = rows[:start], rows[start:]
        if head:
            names = list(map(simplified, head[-1][1]))
            rating = next((names.index(name) for name in _RATING_COLUMNS if name in names), 2)
            words = slice(*((names.index("word1"), names.index("word1") + 2) if "word1" in names else (2,)))
        rows = [row for row in rows if not head or row[1] != head[-1][1]]
        scores = Column(member.label, decimal_comma=False).values(
            ["".join(row[rating : rating + 1]) for _, row in rows]
        )
        for (line, cells), score in zip(rows, scores, strict=True):
            if len(cells[words]) != 2 or not all(cells[words]) or type(score) not in (int, float):
                raise InputError(f"{member.label}, line {line}: not two words and a rating. Write `tiger cat 7.35`.")
            yield Rating(cells[words][0], cells[words][1], score)

    return _all(path, reader, "`tiger cat 7.35`")


def read_questions(path: Path, encoding: str = "utf-8") -> list[Question]:
    """Four words on each line. A line such as `: capitals` starts a category."""

    def reader(member: Member) -> Iterator[Question]:
        category = "uncategorized"
        for line, cells in _rows(member, encoding, 4):
            if cells[0] == _CATEGORY_MARK or cells[0].startswith(f"{_CATEGORY_MARK} "):
                category = " ".join(cells)[1:].strip()
            elif len(cells) != 4 or not all(cells):
                raise InputError(f"{member.label}, line {line}: not four words. Write `man king woman queen`.")
            elif list(map(simplified, cells)) not in _QUESTION_HEADERS:
                yield Question(cells[0], cells[1], cells[2], cells[3], category)

    return _all(path, reader, "`man king woman queen`")


def _all(path: Path, reader: Callable[[Member], Iterable[T]], example: str) -> list[T]:
    found = [item for file in find_files(path.expanduser()) for item in read_file(file, reader)]
    if not found:
        raise InputError(f"{path} holds no questions. Write one a line, as in {example}.")
    return found


def _rows(member: Member, encoding: str, width: int) -> Iterator[tuple[int, list[str]]]:
    """Each line's cells, parted by the first mark that gives `width` of them. `#` and a space start a comment."""
    for number, line in enumerate(decode(member, encoding), 1):
        if line.strip(',;|\t\n" \u00a0') and not (line.startswith("#") and not line[1:2].isalnum()):
            readings = (_cells(line, mark) for mark in "\t;,|")
            spaced = [cell for cell in line.rstrip(",;|\t\n").replace("\t", " ").split(" ") if cell]
            yield number, next((cells for cells in readings if len(cells) >= width), spaced)


def _cells(line: str, mark: str) -> list[str]:
    cells = [cell.strip() for cell in next(csv.reader([line[:10_000]], delimiter=mark, skipinitialspace=True))]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_number(cell: str) -> bool:
    return any(map(str.isdigit, cell)) and not any(map(str.isalpha, cell.lower().replace("e", "")))
