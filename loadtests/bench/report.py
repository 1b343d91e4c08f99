"""Markdown on stdout, ready for the performance page."""

import os
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path


def heading(vectors: Path) -> None:
    cpu = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", cpu)
    simd = "AVX-512" if "avx512f" in cpu else "AVX2" if "avx2" in cpu else "no AVX2"
    libraries = ", ".join(f"{package} {version(package)}" for package in ("faiss-cpu", "gensim", "numpy", "fastapi"))
    print(f"## {vectors.name}\n\n{name[1] if name else 'Unknown CPU'}, {simd}, {os.cpu_count()} cores; {libraries}")


def header(*columns: str) -> None:
    print()
    row(columns)
    row(["---"] * len(columns))


def row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
