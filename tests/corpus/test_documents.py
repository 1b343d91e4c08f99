import bz2
import gzip
import io
import lzma
import zipfile
from pathlib import Path

import pytest

from nearword.corpus.documents import Corpus, Document
from nearword.errors import InputError, InvalidRequestError

TEXT = "red fox\n\ncafé\u2028au lait\n"
DOCUMENTS = [Document("1", "red fox", {}), Document("3", "café\u2028au lait", {})]


def zipped(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("texts/", b"")
        archive.writestr("texts/a", data)
        archive.writestr("__MACOSX/._a", b"\0\5")
    return buffer.getvalue()


PACKERS = {"gz": gzip.compress, "GZ": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zip": zipped}


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", " \t\n"),
        TEXT[:-1],
    ],
)
def test_each_line_with_text_is_a_document_however_it_was_saved(tmp_path, text):
    assert list(Corpus([write(tmp_path / "a.txt", text.encode())])) == DOCUMENTS


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_compressed_file_reads_like_the_plain_one(tmp_path, suffix):
    assert list(Corpus([write(tmp_path / f"a.{suffix}", PACKERS[suffix](TEXT.encode()))])) == DOCUMENTS


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_truncated_archive_is_named(tmp_path, suffix):
    with pytest.raises(InputError, match=rf"Cannot read .*a\.{suffix}"):
        list(Corpus([write(tmp_path / f"a.{suffix}", PACKERS[suffix](TEXT.encode())[:-12])]))


def test_a_folder_is_read_in_order_without_its_hidden_files(tmp_path):
    for name in ["b.txt", "a/z.txt", ".DS_Store", ".git/config"]:
        write(tmp_path / ".cache" / name, name.encode())
    corpus = Corpus([tmp_path / ".cache"])
    assert [document[:2] for document in corpus] == [("1", "a/z.txt"), ("2", "b.txt")]
    assert corpus.names == ["z.txt", "b.txt"]


def test_a_dash_reads_standard_input_and_leaves_it_open(monkeypatch):
    stdin = io.TextIOWrapper(io.BytesIO(TEXT.encode()))
    monkeypatch.setattr("sys.stdin", stdin)
    corpus = Corpus([Path("-")])
    assert corpus.size is None
    assert list(corpus) == DOCUMENTS
    assert not stdin.closed


def test_documents_come_before_the_rest_of_the_file_is_read(tmp_path):
    path = write(tmp_path / "a.gz", gzip.compress(b"fine\n" * 100_000 + b"\xff"))
    assert next(iter(Corpus([path]))).text == "fine"


def test_progress_adds_up_to_the_stored_size(tmp_path):
    corpus = Corpus([write(tmp_path / "a", b"a b\n" * 9000), write(tmp_path / "b.gz", gzip.compress(b"c\n" * 900))])
    steps = []
    list(corpus.documents(steps.append))
    assert sum(steps) == corpus.size
    assert max(steps) < corpus.size / 2


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_refused_until_it_is_named(tmp_path, encoding):
    path = write(tmp_path / "old.txt", ("café" if encoding == "cp1252" else "cafe").encode(encoding))
    with pytest.raises(InputError, match=r"old\.txt, line 1: .*--encoding"):
        list(Corpus([path]))
    assert [document.text[:3] for document in Corpus([path], encoding=encoding)] == ["caf"]


def test_a_bad_byte_is_traced_to_its_line(tmp_path):
    with pytest.raises(InputError, match="line 5001:"):
        list(Corpus([write(tmp_path / "a.txt", b"fine\n" * 5000 + b"caf\xe9\nfine\n")]))


def test_mistakes_in_the_arguments_show_before_any_reading(tmp_path):
    with pytest.raises(InputError, match=r"nope\.txt does not exist"):
        Corpus([tmp_path / "nope.txt"])
    with pytest.raises(InputError, match="holds no files"):
        Corpus([tmp_path])
    with pytest.raises(InvalidRequestError, match="--encoding 'utf-9'"):
        Corpus([Path("-")], encoding="utf-9")
    with pytest.raises(InvalidRequestError, match="no corpus"):
        Corpus([])
