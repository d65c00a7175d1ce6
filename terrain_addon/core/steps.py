"""Long work is a generator that yields between its steps, so that a window stays responsive."""

from collections.abc import Generator
from contextlib import closing
from typing import TypeVar

T = TypeVar("T")
Steps = Generator[float, None, None]
"""Work that yields the share that is done."""


def finished(steps: Generator[object, None, T]) -> T:
    """Take all the steps at once, and return the generator's result."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: T = end.value
            return result


def within(
    steps: Generator[float, None, T], first: float, last: float
) -> Generator[float, None, T]:
    """Pass on the steps of a part of some work, whose shares then run from `first` to `last`."""
    with closing(steps):
        while True:
            try:
                share = next(steps)
            except StopIteration as end:
                result: T = end.value
                return result
            yield first + (last - first) * share
