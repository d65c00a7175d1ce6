"""Where water goes on a grid of heights: receivers, pits and accumulated area.

Grids are (rows, columns). A sample is named by its index in the flattened grid, and the results
are flat. Distances are in cells.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints

_NEIGHBOURS = [(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1) if row or column]
_OUTSIDE = 0  # the number of the basin that stands for everywhere that water may leave


@dataclass(frozen=True, eq=False)
class Drainage:
    """A forest of streams, in which every sample drains to an outlet."""

    columns: int
    receiver: Ints  # the sample that each one's water goes to; an outlet is its own receiver
    waves: list[Ints]  # all samples but the outlets, in groups; water only goes to later groups

    def outlets(self) -> Ints:
        """The samples at which water leaves the grid."""
        return np.flatnonzero(self.receiver == np.arange(len(self.receiver)))

    def distances(self) -> Floats:
        """How far each sample is from its receiver. An outlet counts as one cell."""
        step = np.abs(self.receiver - np.arange(len(self.receiver)))
        diagonal = (step > 1) & (step != self.columns)
        distances: Floats = diagonal * np.float32(2**0.5 - 1) + np.float32(1)
        return distances

    def accumulate(self, rain: Floats | float = 1.0) -> Floats:
        """The rain that falls on or upstream of each sample. By default that is its area."""
        total = np.empty(len(self.receiver), np.float32)
        total[:] = np.ravel(rain)
        for wave in self.waves:
            np.add.at(total, self.receiver[wave], total[wave])
        return total


def route(heights: Floats, sinks: Bools | None = None, chance: Floats | None = None) -> Drainage:
    """Drain finite `heights` to the rim, or to `sinks` such as the sea or a swallow hole.

    Water leaves a pit over its lowest pass, so a stream may run uphill there. `chance` is as for
    `steepest_receivers`.
    """
    receiver = steepest_receivers(heights, chance)
    sunk = np.zeros(0, np.intp) if sinks is None else np.flatnonzero(sinks)
    receiver[sunk] = sunk
    _drain_pits(heights, receiver, sunk)
    return Drainage(heights.shape[1], receiver, _waves(receiver))


def steepest_receivers(heights: Floats, chance: Floats | None = None) -> Ints:
    """The lower neighbour that each sample drains to, or the sample itself in a pit.

    `chance` is a float32 grid of positive weights on the slope down to each sample. Random ones
    keep streams from running along the grid's eight directions.
    """
    heights = np.asarray(heights, np.float32)
    rows, columns = heights.shape
    best = np.zeros(heights.shape, np.int32)
    for number, (row, column) in enumerate(_NEIGHBOURS):
        here = np.s_[max(-row, 0) : rows - max(row, 0), max(-column, 0) : columns - max(column, 0)]
        there = np.s_[max(row, 0) : rows + min(row, 0), max(column, 0) : columns + min(column, 0)]
        slope = heights[here] - heights[there]
        if chance is not None:
            slope *= chance[there]
        if row and column:
            slope *= 0.5**0.5
        # Positive floats sort as their bits do, so with the neighbour's number in the lowest
        # three bits one maximum finds both the steepest slope and its direction.
        bits = slope.view(np.int32)
        bits &= ~7
        bits |= number
        np.maximum(best[here], bits, out=best[here])
    offsets = np.array([row * columns + column for row, column in _NEIGHBOURS], np.intp)
    flat = best.ravel()
    return offsets.take(flat & 7) * (flat > 7) + np.arange(flat.size)


def nearby_area(receiver: Ints, doublings: int) -> Floats:
    """The samples that drain through each one from fewer than 2 ** `doublings` steps upstream."""
    count = len(receiver)
    # Pits pass their water to one spare sample, or they would count it again at each step.
    jump = np.append(np.where(receiver == np.arange(count), count, receiver), count)
    area = np.ones(count + 1)
    for _ in range(doublings):
        area += np.bincount(jump, area, count + 1)
        jump = jump.take(jump)
    return area[:count].astype(np.float32)


def _ends(pointer: Ints) -> Ints:
    """Where each chain of pointers ends, by doubling the stride."""
    while not np.array_equal(further := pointer.take(pointer), pointer):
        pointer = further
    return pointer


def _waves(receiver: Ints) -> list[Ints]:
    """Peel the forest from its springs: a sample joins a wave once all its donors have."""
    donors = np.bincount(receiver, minlength=len(receiver))  # an outlet's never run out
    wave = np.flatnonzero(donors == 0)
    waves: list[Ints] = []
    while len(wave):
        waves.append(wave)
        below = receiver[wave]
        np.subtract.at(donors, below, 1)
        below = below[donors[below] == 0]
        # Two donors may finish one receiver together. Only the last mark written survives.
        marks = np.arange(1, len(below) + 1)
        donors[below] = marks
        wave = below[donors[below] == marks]
    return waves


def _drain_pits(heights: Floats, receiver: Ints, sunk: Ints) -> None:
    """Turn round the stream from each pit's way out down to its bottom, in `receiver`."""
    is_pit = receiver == np.arange(len(receiver))
    is_pit[sunk] = False
    basin = (np.cumsum(is_pit, dtype=np.int32) * is_pit).take(_ends(receiver))
    samples, basins = _passes(heights, basin)
    count = int(is_pit.sum()) + 1
    tree = _lowest_tree(basins, count)
    here, onward = _ways_out(samples[:, tree], basins[:, tree], count)
    while len(here):
        below = receiver[here]
        receiver[here] = onward
        going = below != here
        here, onward = below[going], here[going]


def _passes(heights: Floats, basin: Ints) -> tuple[Ints, Ints]:
    """The (2, n) samples and basins on both sides of every way between basins, lowest first.

    A sample on the rim is paired with itself, as a way to the outside.
    """
    rows, columns = heights.shape
    grid, flat = basin.reshape(rows, columns), heights.ravel()
    west = np.flatnonzero(grid[:, :-1] != grid[:, 1:])
    west += west // (columns - 1)
    south = np.flatnonzero(grid[:-1] != grid[1:])
    on_rim = np.ones(heights.shape, bool)
    on_rim[1:-1, 1:-1] = False
    rim = np.flatnonzero(on_rim)
    samples = np.concatenate([[west, west + 1], [south, south + columns], [rim, rim]], axis=1)
    samples = samples.take(np.argsort(np.maximum(flat[samples[0]], flat[samples[1]])), axis=1)
    basins = basin.take(samples)
    basins[1, samples[0] == samples[1]] = _OUTSIDE
    return samples, basins


def _lowest_tree(basins: Ints, count: int) -> Ints:
    """The lowest passes that join all `count` basins, by Borůvka's algorithm."""
    numbers, groups = np.arange(basins.shape[1]), np.arange(count)
    chosen = np.zeros(len(numbers), bool)
    first, second = basins.astype(np.intp)
    while len(apart := np.flatnonzero(first != second)):
        first, second, numbers = first[apart], second[apart], numbers[apart]
        lowest = np.full(count, len(numbers))
        for side in (first, second):
            np.minimum.at(lowest, side, np.arange(len(numbers)))
        joining = np.flatnonzero(lowest < len(numbers))
        way = lowest[joining]
        chosen[numbers[way]] = True
        partner = groups.copy()
        partner[joining] = first[way] + second[way] - joining
        # Where two groups choose each other, the lower number stands for both.
        leader = _ends(np.where(partner[partner] == groups, np.minimum(partner, groups), partner))
        first, second = leader[first], leader[second]
    return np.flatnonzero(chosen)


def _ways_out(samples: Ints, basins: Ints, count: int) -> tuple[Ints, Ints]:
    """Direct a tree of passes to the outside: the samples that water leaves, and those it meets."""
    drained = np.arange(count) == _OUTSIDE
    first, second = basins.astype(np.intp)
    waiting, backward = np.arange(len(first)), np.zeros(len(first), bool)
    while len(waiting):
        from_second = drained[first]
        ready = from_second | drained[second]
        backward[waiting[from_second]] = True
        drained[first[ready]] = drained[second[ready]] = True
        rest = ~ready
        first, second, waiting = first[rest], second[rest], waiting[rest]
    leaving, meeting = np.where(backward, samples[::-1], samples)
    return leaving, meeting
