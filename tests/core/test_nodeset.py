import numpy as np

from terrain_addon.core.nodeset import NodeSet


def test_it_behaves_as_a_set_through_any_flips():
    rng = np.random.default_rng(0)
    history = [(NodeSet(), set())]
    for _ in range(60):
        flips = {(0, x, y) for x, y in rng.integers(0, 60, (rng.integers(300), 2)).tolist()}
        ours, plain = history[-1]
        history.append((ours := ours.flip(flips), plain := plain ^ flips))
        assert sorted(ours) == sorted(plain) and len(ours) == len(plain)
        assert ours.among(flips) == {node for node in flips if node in ours} == plain & flips
        other, other_plain = history[rng.integers(len(history))]
        assert ours.differences(other) == plain ^ other_plain
