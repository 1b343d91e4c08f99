import pytest

from nearword.corpus.documents import Corpus


@pytest.fixture
def corpus_of(tmp_path):
    def make(text):
        path = tmp_path / "corpus.txt"
        path.write_text(text, encoding="utf-8")
        return Corpus([path])

    return make
