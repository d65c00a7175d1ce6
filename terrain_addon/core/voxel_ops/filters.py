"""Operations on whole [z, y, x] arrays of samples."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ..arrays import Array, Bools, Floats, Ints
from ..box import Box
from ..edits.channels import BAND
from ..lattice import UNIT
from .slabs import slabs_of

MAX_DISTANCE = 11  # voxels; two such squares fit in 16 bits at this precision
_PRECISION = 256


def crossings(values: Floats) -> Iterator[tuple[int, Ints, Ints]]:
    """List for each axis the edges that the surface crosses, as flat indices of their two ends."""
    rock = (values < 0).ravel()
    for axis, length in enumerate(values.shape):
        stride = math.prod(values.shape[axis + 1 :])
        first = np.flatnonzero(rock[:-stride] != rock[stride:])
        first = first[first // stride % length != length - 1]
        yield axis, first, first + stride


def beside_surface(values: Floats) -> Bools:
    """Mark the samples at the ends of crossed edges, whose values place the mesh's vertices."""
    beside = np.zeros(values.size, bool)
    for _, first, second in crossings(values):
        beside[first] = beside[second] = True
    return beside.reshape(values.shape)


def signed_distance(values: Floats, reach: int) -> Floats:
    """Turn a field in voxels into the distance to its surface, up to `reach`, keeping its signs.

    It measures to the points where the surface crosses lattice edges. The surface between them
    may be a little nearer, so a value that could be the true distance is kept as it is.
    """
    values = np.clip(values, -1e4, 1e4)
    squared = _squared_to_crossings(values, reach)
    rock, own = values < 0, np.square(values, out=values)
    unknown = own >= (BAND / UNIT) ** 2
    # Crossings lie within 0.5 square voxels of the surface's nearest point, 0.15 on average.
    likely = np.minimum(np.maximum(own, squared - 0.5, out=own), squared + 0.01, out=own)
    np.subtract(squared, 0.15, out=likely, where=unknown)
    distance: Floats = np.sqrt(np.maximum(likely, np.float32(1 / UNIT**2), out=likely), out=likely)
    np.negative(distance, out=distance, where=rock)
    return distance


def _squared_to_crossings(values: Floats, reach: int) -> Floats:
    """Return each sample's squared distance to the nearest crossing, one axis after another."""
    from_z, from_y, from_x = (_along_edges(values, *edges, reach) for edges in crossings(values))
    upright = np.minimum(_spread(from_y, 0, reach), _spread(from_z, 1, reach))
    sideways = _spread(np.ascontiguousarray(upright.transpose(0, 2, 1)), 1, reach)
    nearest = np.minimum(sideways.transpose(0, 2, 1), _spread(_spread(from_x, 0, reach), 1, reach))
    return nearest.astype(np.float32, order="C") * np.float32(1 / _PRECISION)


def _along_edges(values: Floats, axis: int, first: Ints, second: Ints, reach: int) -> Array:
    """Return the squared distances along one axis to the crossings on that axis."""
    squared = np.full(values.size, reach * reach * _PRECISION, np.uint16)
    flat, stride = values.ravel(), math.prod(values.shape[axis + 1 :])
    steps = np.arange(1 - reach, reach + 1)
    gaps = steps.astype(np.float32) - (flat[first] / (flat[first] - flat[second]))[:, None]
    places = (first // stride % values.shape[axis])[:, None] + steps
    inside = (places >= 0) & (places < values.shape[axis])
    lengths = (gaps * gaps * _PRECISION).astype(np.uint16)
    np.minimum.at(squared, (first[:, None] + steps * stride)[inside], lengths[inside])
    return squared.reshape(values.shape)


def _spread(squared: Array, axis: int, reach: int) -> Array:
    """Let squared distances also take a leg along `axis`."""
    result = squared.copy()
    source, target = squared.swapaxes(0, axis), result.swapaxes(0, axis)
    for step in range(1, min(reach, len(source))):
        further = source + np.uint16(step * step * _PRECISION)
        np.minimum(target[step:], further[:-step], out=target[step:])
        np.minimum(target[:-step], further[step:], out=target[:-step])
    return result


def dilated(mask: Bools, by: int) -> Bools:
    """Grow the true samples by `by` along each axis."""
    for axis in range(3):
        source = mask.swapaxes(0, axis)
        mask = mask.copy()
        target = mask.swapaxes(0, axis)
        for step in range(1, by + 1):
            target[step:] |= source[:-step]
            target[:-step] |= source[step:]
    return mask


def blurred(values: Floats, width: float) -> Floats:
    """Blur by a Gaussian of deviation `width`. A plane stays as it is, out to the array's edge.

    It passes through a coarse grid, so a wide blur costs no more than a narrow one.
    """
    mean = values.mean()
    down, up = zip(*(_blur_steps(length, width) for length in values.shape), strict=True)
    result: Floats = transformed(transformed(values - mean, *down), *up) + mean
    return result


def blurred_in_runs(values: Floats, width: float) -> Iterator[tuple[slice, Floats]]:
    """Give the result of `blurred` a run of planes at a time, to save memory.

    Once the first run has come, the caller may change `values`.
    """
    planes, rows, columns = values.shape
    runs = [slice(slab.z0, slab.z1) for slab in slabs_of(Box(0, 0, 0, columns, rows, planes))]
    if len(runs) == 1:
        yield runs[0], blurred(values, width)
        return
    mean = values.mean()
    down, up = zip(*(_blur_steps(length, width) for length in values.shape), strict=True)
    narrow = np.concatenate([_across(values[run] - mean, *down[1:]) for run in runs])
    wide = _across(_upward(narrow, down[0]), *up[1:])
    for run in runs:
        yield run, _upward(wide, up[0][run]) + mean


def transformed(values: Floats, z: Floats, y: Floats, x: Floats) -> Floats:
    """Apply a [new, old] matrix along each axis."""
    return _upward(_across(values, y, x), z)


def _across(values: Floats, y: Floats, x: Floats) -> Floats:
    return y @ (values.reshape(-1, values.shape[2]) @ x.T).reshape(*values.shape[:2], -1)


def _upward(planes: Floats, z: Floats) -> Floats:
    return (z @ planes.reshape(len(planes), -1)).reshape(len(z), *planes.shape[1:])


@lru_cache(maxsize=32)
def _blur_steps(length: int, width: float) -> tuple[Floats, Floats]:
    if length == 1:
        return np.ones((1, 1), np.float32), np.ones((1, 1), np.float32)
    each = width / math.sqrt(2)
    samples = np.arange(float(length))
    knots = np.linspace(0, length - 1, min(length, math.ceil(length / each) + 1))
    return _line_fit(knots, samples, each), _line_fit(samples, knots, each)


def _line_fit(at: Floats, known: Floats, width: float) -> Floats:
    """Return the weights that give, at each of `at`, the line fitted to the values nearby."""
    gaps = known - at[:, None]
    weights = np.exp(-0.5 * (gaps / width) ** 2) * (np.abs(gaps) < 5 * width)
    first, second = ((weights * gaps**power).sum(axis=1, keepdims=True) for power in (1, 2))
    weights *= second - gaps * first
    fit: Floats = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    return fit
