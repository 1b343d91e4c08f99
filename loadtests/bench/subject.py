"""One vector file, built for Nearword and for each peer, with the time that each build took."""

import re
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

import nearword
from bench import report

NEARWORD = str(Path(sys.executable).with_name("nearword"))


class Subject:
    def __init__(
        self, source: Path, folder: Path, seconds: int, text: Path | None = None, seed: int = 0, cells: str = ""
    ) -> None:
        folder = folder.resolve()
        self.source, self.folder, self.text = source, folder, text
        self.seconds, self.seed, self._cells = seconds, seed, cells
        self.model_path, self.gensim_path, self.hnsw_path = folder / "model", folder / "peer.kv", folder / "peer.hnsw"
        if not (self.hnsw_path.exists() and self.model_path.exists()):
            self._build(source)
        self.open_model()
        self.keyed = KeyedVectors.load(str(self.gensim_path))
        self.keys: list[str] = self.keyed.index_to_key
        #: Then the peer is gensim's FastText, which composes unknown words as Nearword does.
        self.composes = hasattr(self.keyed, "vectors_ngrams")

    def open_model(self) -> None:
        """Verifying reads every file, as a peer's load does, so that no query waits for the disk."""
        nearword.verify(self.model_path)
        self.model = nearword.load(self.model_path)
        weights = self.model.artifact.parts["weights"].arrays
        np.savez(self.hnsw_path.with_suffix(".npz"), sif=weights["sif"], common=weights["common_components"][0])

    def wanted(self, cell: Any) -> bool:
        return re.search(self._cells, cell.name) is not None

    @cached_property
    def units(self) -> np.ndarray:
        return _units(self.keyed)

    @cached_property
    def hnsw(self) -> faiss.IndexHNSWFlat:
        return faiss.read_index(str(self.hnsw_path))

    def _build(self, source: Path) -> None:
        started = time.perf_counter()
        subprocess.run([NEARWORD, "import", source, "-o", self.model_path], check=True, capture_output=True)
        imported = time.perf_counter()
        keyed = _load_in_gensim(source)
        loaded = time.perf_counter()
        index = faiss.IndexHNSWFlat(keyed.vector_size, 32, faiss.METRIC_INNER_PRODUCT)
        index.add(_units(keyed))
        built = time.perf_counter()
        keyed.norms = None
        keyed.save(str(self.gensim_path), sep_limit=0)
        faiss.write_index(index, str(self.hnsw_path))
        ours, theirs = imported - started, built - imported
        report.header("Build, all cores", "Nearword", "gensim's load + HNSW", "Ratio")
        peer = f"{loaded - imported:.1f} + {built - loaded:.1f} s"
        report.row(["import", f"{ours:.1f} s", peer, f"{theirs / ours:.2f}x"])


def timed(*command: object) -> tuple[float, float]:
    """Seconds and peak megabytes. `time` is the parent, since a child's peak starts at its parent's size."""
    done = subprocess.run(["time", "-f", "%e %M", *map(str, command)], check=True, capture_output=True, text=True)
    seconds, kilobytes = map(float, done.stderr.split()[-2:])
    return seconds, kilobytes / 1000


def _load_in_gensim(source: Path) -> KeyedVectors:
    if not source.is_file():
        model = nearword.load(source)
        keyed = KeyedVectors(model.dim)
        keyed.add_vectors(model.words(), model.vectors(model.words()).array)
        return keyed
    with source.open("rb") as file:
        first, second = file.readline(2**16), file.read(2000)
    if first.startswith((793712314).to_bytes(4, "little")):
        return load_facebook_vectors(source)
    headed = len(first.split()) == 2
    binary = any(byte < 9 for byte in second)
    return KeyedVectors.load_word2vec_format(source, binary=binary, no_header=not headed)


def _units(keyed: KeyedVectors) -> np.ndarray:
    return keyed.vectors / np.maximum(np.linalg.norm(keyed.vectors, axis=1, keepdims=True), 1e-30)
