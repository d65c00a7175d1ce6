"""Keeps a triangle mesh's connections, so that a collapse costs only what is near it."""

import numpy as np

from ..arrays import Bools, Ints


class HalfEdges:
    """A manifold mesh whose edges collapse in place, many at a time.

    Half-edge `3 * t + i` of triangle t leaves that triangle's corner i. Triangles keep their
    numbers. A removed one has all its corners on `nowhere`, one past the last vertex.
    """

    def __init__(self, triangles: Ints, vertex_count: int) -> None:
        self.nowhere = vertex_count
        self.tail = triangles.astype(np.intp, order="C").ravel()
        numbers = np.arange(len(self.tail), dtype=np.intp)
        self._next = numbers.reshape(-1, 3).take((1, 2, 0), axis=1).ravel()
        self._previous = numbers.reshape(-1, 3).take((2, 0, 1), axis=1).ravel()
        self.valence = np.bincount(self.tail, minlength=vertex_count + 1)  # in triangles
        self._outgoing = np.zeros(vertex_count, np.intp)
        np.maximum.at(self._outgoing, self.tail, numbers)

        keys = self.edge_keys(self.tail, self.heads(numbers))
        order = np.argsort(keys)
        pair = np.flatnonzero(np.diff(keys[order]) == 0)
        # A half-edge on the border has no twin. It gets a spare entry, which may be written to.
        self._twin = np.full(len(numbers) + 1, -1, np.intp)
        self._successor = np.append(numbers, -1)  # what took the place of a removed half-edge
        self._twin[order[pair]], self._twin[order[pair + 1]] = order[pair + 1], order[pair]

    @property
    def triangles(self) -> Ints:
        """The (m, 3) corners of all triangles, as a view that includes the removed ones."""
        return self.tail.reshape(-1, 3)

    def heads(self, half_edges: Ints) -> Ints:
        return self.tail.take(self._next.take(half_edges))

    def edges_at(self, vertices: Bools) -> Ints:
        """List, once each, the keys of the inner edges that have a marked end."""
        at_tail = vertices.take(self.tail)
        (leaving,) = at_tail.nonzero()
        tails, heads = self.tail.take(leaving), self.heads(leaving)
        return self.edge_keys(tails, heads).compress((tails < heads) | ~vertices.take(heads))

    def rising_edges(self, rank: Ints) -> tuple[Ints, Ints]:
        """List the tails and the heads of the half-edges that rise from a `rank` above 0."""
        at_tail = rank.take(self.tail)
        at_head = np.roll(at_tail, -1)
        at_head[2::3] = at_tail[::3]
        (rising,) = ((at_tail > 0) & (at_tail < at_head)).nonzero()
        return self.tail.take(rising), self.heads(rising)

    def edge_keys(self, a: Ints, b: Ints) -> Ints:
        """Give each edge one number, whichever way it runs. This needs all 64 bits."""
        keys: Ints = np.minimum(a, b, dtype=np.int64) * self.nowhere + np.maximum(a, b)
        return keys

    def spokes(self, vertices: Ints, count: int) -> Ints:
        """List the (count, n) half-edges that leave n inner vertices, in anticlockwise order.

        A walk that is longer than its vertex's valence goes round again.
        """
        spokes = np.empty((count, len(vertices)), np.intp)
        spokes[0] = self._outgoing.take(vertices)
        for step in range(1, count):
            spokes[step] = self._twin.take(self._previous.take(spokes[step - 1]))
        return spokes

    def collapse(self, along: Ints, spokes: Ints, new_tails: Ints) -> None:
        """Merge the tail of each half-edge `along` into its head. No two tails may be neighbours.

        `spokes` are all the half-edges that leave those tails, and `new_tails` has the vertex that
        each leaves from now on. The two triangles beside each collapsed edge are removed.
        """
        twin, following, previous = self._twin, self._next, self._previous
        back = twin[along]
        left, right = self.tail[previous[along]], self.tail[previous[back]]
        removed, target = self.tail[along], self.tail[back]
        np.add.at(self.valence, target, self.valence[removed] - 4)
        np.add.at(self.valence, np.concatenate([left, right]), -1)

        # A removed triangle's outer side is taken over by the half-edge across its other spoke.
        to_left, from_right = twin[previous[along]], twin[following[back]]
        outer = np.concatenate([following[along], previous[back]])
        inner = np.concatenate([to_left, from_right])
        self._successor[outer] = inner
        beyond = self._successor[twin[outer]]
        twin[inner], twin[beyond] = beyond, inner

        self.tail[spokes] = new_tails
        self.triangles[np.concatenate([along, back]) // 3] = self.nowhere
        # Of several offers to one vertex the highest wins, since NumPy promises no order of writes.
        offers = np.concatenate([to_left, following[to_left], from_right])
        self._outgoing[self.tail[offers]] = 0
        np.maximum.at(self._outgoing, self.tail[offers], offers)
