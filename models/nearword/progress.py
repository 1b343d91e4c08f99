"""Progress and notices for long jobs. Both stay silent unless the `nearword` logger shows INFO."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("nearword")

_BAR = "{desc}: {percentage:3.0f}% {bar} {elapsed}, {remaining} left"
_COUNTER = "{desc}: {elapsed}"


@contextmanager
def step(title: str, total: float | None = None) -> Iterator[Callable[[float], object]]:
    """Show one stage of a job, and yield a function that takes the amount of `total` just done."""
    from tqdm import tqdm

    terminal = sys.stderr.isatty()
    # A log file gets a whole line now and then, where a terminal gets one line redrawn.
    layout = (_BAR if total else _COUNTER) if terminal else (_BAR.replace(" {bar}", "") if total else _COUNTER) + "\n"
    with tqdm(
        desc=title,
        total=total,
        bar_format=layout,
        leave=terminal,
        mininterval=0.1 if terminal else 30,
        maxinterval=60,
        disable=not log.isEnabledFor(logging.INFO),
    ) as bar:
        yield bar.update
