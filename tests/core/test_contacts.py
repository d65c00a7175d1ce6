"""The steepest grade that a capsule meets, against what geometry gives for simple ground."""

import math

import numpy as np
import pytest

from terrain_addon.core.walking.contacts import steepest_grades


def ground(heights):
    """Triangles over 8 by 8 cells, with one height for each x, as [axis, corner, triangle]."""
    x, y = np.mgrid[:8, :8].reshape(2, -1, 1)
    x, y = (
        (at + steps).reshape(-1, 3).T
        for at, steps in ((x, (0, 1, 1, 0, 1, 0)), (y, (0, 0, 1, 0, 1, 1)))
    )
    return np.stack([x, y, np.take(heights, x)]).astype(float)


def grade_at(corners, x, z, run_up, radius):
    feet, back = np.array([[x], [4.3], [z]]), np.array([[-run_up], [0]])
    return steepest_grades(corners, feet, back, radius)[0]


@pytest.mark.parametrize("grade", [0.3, 0.9])
def test_an_even_slope_has_its_own_grade(grade):
    feet = 4.2 * grade + math.hypot(1, grade) - 1
    assert grade_at(ground(np.arange(9) * grade), 4.2, feet, 0.2, 1.0) == pytest.approx(grade)


def test_a_ledge_is_steepest_at_the_first_touch_and_a_higher_floor_plays_no_part():
    radius, ledge = 3.0, 0.8
    first_touch = math.sqrt(radius**2 - (radius - ledge) ** 2)
    corners = ground([0] * 6 + [ledge] * 3)
    corners[0] = np.where(corners[0] == 5, 5.999, corners[0])  # This makes the ledge upright.
    corners = np.concatenate([corners, ground([9] * 9)], axis=2)
    found = grade_at(corners, 6.4 - first_touch, 0.3, 0.6, radius)
    angle = math.asin(first_touch / radius)
    assert angle - math.radians(1) < math.atan(found) < angle + 1e-6
