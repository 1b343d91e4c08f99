"""A retrieval task with real text on both sides: Webster's 1913 definition of a word, looking for WordNet's.

    uv run loadtests/definitions.py FOLDER      # needs Debian's dict-gcide and wordnet-base

Writes `glosses.jsonl` for `nearword index`, and `tuning.jsonl` and `held-out.jsonl` for `nearword evaluate --queries`.
"""

import gzip
import json
import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "demo"))
from corpus import read_synsets

QUERIES = 2000


def definitions() -> Iterator[tuple[str, str]]:
    text = gzip.decompress(Path("/usr/share/dictd/gcide.dict.dz").read_bytes()).decode("latin-1")
    for entry in re.split(r"\n(?=\S)", text):
        first, found, _ = entry.partition("[1913 Webster]")
        # Later editors copied some entries from WordNet itself.
        if found and "WordNet" not in entry and (head := re.match(r"([A-Za-z]+) \\.*", first)):
            body = re.sub(r"\[[^\]]*\]|\([^)]*\)|\\[^\\]*\\", "", first).partition("\n")[2]
            sentence = re.search(r"[A-Z][^.]{20,}", " ".join(body.split()))
            if sentence and len(definition := sentence[0].partition("; as,")[0]) > 20:
                yield head[1].lower(), re.sub("[{}]", "", definition)


def write(path: Path, rows: Iterable[dict[str, str]]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def main(folder: Path) -> None:
    synsets, senses = dict(read_synsets(Path("/usr/share/wordnet"))), defaultdict(list)
    for key, synset in synsets.items():
        for lemma in synset.lemmas:
            senses[lemma.lower()].append(key)
    folder.mkdir(parents=True, exist_ok=True)
    glosses = ({"id": key, "text": synset.gloss.partition('; "')[0]} for key, synset in synsets.items())
    write(folder / "glosses.jsonl", glosses)
    # A word with one sense has one right answer.
    pairs = [
        {"query": text, "id": senses[word][0]} for word, text in dict(definitions()).items() if len(senses[word]) == 1
    ]
    random.Random(0).shuffle(pairs)
    write(folder / "tuning.jsonl", pairs[:QUERIES])
    write(folder / "held-out.jsonl", pairs[QUERIES : 2 * QUERIES])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
