"""Each test builds a position from text, which `euchre debug` prints for real games' turns."""

import unittest

from bot import decide

from euchre_sdk import Card, OrderUp, Pass, Play, parse_position


class Bidding(unittest.TestCase):
    def test_it_orders_up_on_a_bower_and_two_more_trumps(self):
        self.assertEqual(decide(parse_position("hand Jd Ah 10h 9c 9s; upcard 9h")), OrderUp())
        self.assertEqual(decide(parse_position("hand Qh Ah 10h 9c 9s; upcard 9h")), Pass())


class Following(unittest.TestCase):
    def test_it_does_not_trump_its_partners_ace(self):
        turn = parse_position("""
            seat West; hand Jh Ah Kd Qd 9c
            dealer North; upcard 9h; calls pass, order it up; played As 10s
        """)
        self.assertEqual(decide(turn), Play(Card.parse("9c")))
