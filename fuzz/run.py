"""Fuzz one reader with atheris, from the sound files that `targets.py` makes.

    uv run --with atheris python fuzz/run.py text -max_total_time=60

The first argument names a target, and the rest go to libFuzzer. An input is a finding if it raises anything but
`NearwordError`, gives a warning, or takes over 5 seconds or 1 GiB. It is saved as `crash-...` in the current folder;
pass that file after the target to run it again.
"""

import logging
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["nearword"]):
    from targets import TARGETS

    from nearword.errors import NearwordError


def main(name: str = "", *flags: str) -> None:
    if name not in TARGETS:
        sys.exit(f"Name a target: {', '.join(TARGETS)}")
    logging.disable()
    warnings.simplefilter("error")
    target, folder = TARGETS[name], Path(tempfile.mkdtemp(prefix="nearword-fuzz-"))
    (seeds := folder / "seeds").mkdir()
    for number, seed in enumerate(target.seeds(folder)):
        (seeds / str(number)).write_bytes(seed)

    def attempt(data: bytes) -> None:
        with suppress(NearwordError):
            target.read(folder, data)

    inputs = [] if any(not flag.startswith("-") for flag in flags) else [str(seeds)]
    atheris.Setup([sys.argv[0], "-seed=1", "-timeout=5", "-rss_limit_mb=1024", *flags, *inputs], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
