"""The fly camera's motion and compass."""

import numpy as np
import pytest

from terrain_addon.core.flight import Flight, compass_point


def test_the_compass_runs_clockwise_from_north():
    points = [compass_point(heading) for heading in (0, 90, 200, 315, 350, -45)]
    assert points == ["north", "east", "south", "north-west", "north", "north-west"]


@pytest.mark.parametrize(("locked", "end"), [(False, (8.660254, 0, -5)), (True, (10, 0, 0))])
def test_the_altitude_lock_levels_forward_flight(locked, end):
    flight = Flight(np.zeros(3), heading=90, pitch=-30, altitude_locked=locked)
    flight.move(0, 1, 0, 10)
    assert np.allclose(flight.position, end)


def test_two_keys_are_no_faster_than_one_and_opposites_cancel():
    flight = Flight(np.zeros(3), heading=0, pitch=0)
    flight.move(1, 1, 0, 10)
    assert np.allclose(flight.position, (50**0.5, 50**0.5, 0))
    flight.turn(-30, 500)
    assert (flight.heading, flight.pitch) == (330, 90)
    flight.move(0, 1, -1, 10)
    assert np.allclose(flight.position, (50**0.5, 50**0.5, 0))


def test_a_view_straight_down_heads_for_the_top_of_its_picture():
    east_is_up = np.array([(0, -1, 0), (1, 0, 0), (0, 0, 1)], float).T
    flight = Flight.facing((0, 0, 0), east_is_up)
    assert (flight.heading, flight.pitch) == (90, -90)
