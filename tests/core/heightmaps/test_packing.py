import zlib

import numpy as np
import pytest

from heightmap_files import hills, levels
from terrain_addon.core.heightmaps.packing import pack, unpack


@pytest.mark.parametrize("dtype", ["uint16", "float32"])
def test_any_samples_come_back_bit_for_bit(dtype):
    data = np.random.default_rng(0).bytes(301 * 257 * np.dtype(dtype).itemsize)
    pieces = dict(pack(np.frombuffer(data, dtype).reshape(301, 257)))
    assert unpack(pieces.__getitem__, 301, 257, dtype).tobytes() == data


def test_the_stored_form_is_as_documented():
    pieces = {"0/0": bytes([129, 128, 126, 129]), "0/1": bytes([1, 0, 0, 0])}
    samples = unpack(lambda name: zlib.compress(pieces[name]), 2, 2, "uint16")
    assert samples.tolist() == [[257, 257], [255, 256]]


def test_ground_takes_about_a_byte_a_sample():
    samples = levels(hills(256, 256) / 20)
    assert sum(len(piece) for _, piece in pack(samples)) < 1.1 * samples.size
