import numpy as np
from numpy.testing import assert_array_equal

from nnviz.data.handwriting.hand import Hand
from nnviz.data.handwriting.styles import generated_digits


def written(form):
    hand = Hand(np.random.default_rng(0))
    return [hand.write([np.array(stroke, float) for stroke in form]) for _ in range(300)]


def test_some_hands_round_a_corner_off_and_others_keep_it():
    def sharpest_turn(stroke):
        ways = np.diff(stroke @ [1, 1j])
        middle = ways[len(ways) // 4 : -len(ways) // 4]
        return np.abs(np.angle(middle[1:] / middle[:-1], deg=True)).max()

    turns = [sharpest_turn(strokes[0]) for strokes in written([[(0, 0), (0, 1), (1, 1)]])]
    assert np.quantile(turns, 0.1) < 45
    assert np.quantile(turns, 0.9) > 75


def test_the_pen_is_at_times_not_lifted_but_only_for_a_short_way():
    stem = [(0, 0), (0, 1)]
    near, far = (written([stem, [(-0.3, y), (0.3, y)]]) for y in (1, -0.2))
    assert {len(strokes) for strokes in near} == {1, 2}
    assert {len(strokes) for strokes in far} == {2}


def test_the_generated_digits_are_the_same_every_time_and_no_two_alike():
    digits = generated_digits(40).stored
    assert_array_equal(generated_digits(20).stored, digits[:20])
    assert len(np.unique(digits, axis=0)) == 40
