"""Reading any vector file. Its content says what it is; its name is never asked."""

import re
from collections.abc import Callable
from pathlib import Path

from nearword.builder.embeddings import Embeddings
from nearword.errors import InputError
from nearword.formats import fasttext_binary, gensim_pickle, text, word2vec_binary
from nearword.formats.source import Options, Source, open_source

#: A test of the file's first bytes, and its reader. The first that fits wins, and text is what remains.
_READERS: list[tuple[Callable[[bytes], bool], Callable[[Source], Embeddings]]] = [
    (lambda head: head.startswith(fasttext_binary.MAGIC), fasttext_binary.read),
    (gensim_pickle.recognizes, gensim_pickle.read),
    (word2vec_binary.recognizes, word2vec_binary.read),
]

#: What people have by mistake, by how it starts, and what to tell them.
_REFUSALS = {
    rb"\Z": "is empty; download or export it again",
    rb"version https://git-lfs": "is a Git LFS pointer, not the vectors; fetch them with `git lfs pull`",
    rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype\s+html|html\s+[a-z]|html>(?!\s[-\d.])|head><|\?xml\s+v)": (
        "is an HTML or XML page, not vectors; download the file that it links to"
    ),
    rb'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:': "is JSON; export the vectors as CSV or word2vec text",
    rb"(?s).{257}ustar[\0 ]": "is a tar archive; unpack it and import the vector file in it",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "is packed with 7-Zip, RAR or Zstandard; unpack it first",
    rb"\x93NUMPY": "is a NumPy array, which has no keys; if gensim saved it, import the file beside it without .npy",
    rb"PAR1\x15": "is a Parquet file; export the vectors as CSV or word2vec text",
}


def read_vectors(
    source: Path,
    *,
    encoding: str = "utf-8",
    member: str | None = None,
    trust_pickle: bool = False,
    max_words: int | None = None,
) -> Embeddings:
    """The vectors in `source`, or its first `max_words`. `member` picks one file of a zip.

    Raises `InputError` for a file that cannot be read as it stands. What was skipped or mended is logged as a warning.
    """
    if max_words is not None and max_words < 1:
        raise InputError(f"--max-words is {max_words}; it must be at least 1", param="max_words")
    try:
        "".encode(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"--encoding {encoding!r} is unknown; try utf-8 or cp1252", param="encoding") from error

    with open_source(source, Options(encoding, member, trust_pickle, max_words)) as file:
        embeddings = _reader(file)(file)
    embeddings.origin = {"source": file.name} | embeddings.origin
    return embeddings


def _reader(file: Source) -> Callable[[Source], Embeddings]:
    for recognizes, read in _READERS:
        if recognizes(file.head):
            return read
    for start, problem in _REFUSALS.items():
        if re.match(start, file.head):
            raise file.error(problem)
    return text.read
