import unittest

from bot import decide

from euchre_sdk import Card, OrderUp, Pass, Phase, Rules, Turn, parse_cards


def first_to_bid(hand, upcard):
    return Turn(
        rules=Rules(),
        seat=1,
        dealer=0,
        phase=Phase.FIRST_ROUND,
        hand=parse_cards(hand),
        upcard=Card.parse(upcard),
        legal_actions=(Pass(), OrderUp(), OrderUp(alone=True)),
    )


class Bidding(unittest.TestCase):
    def test_it_orders_up_on_a_bower_and_two_more_trumps(self):
        self.assertEqual(decide(first_to_bid("Jd Ah 10h 9c 9s", "9h")), OrderUp())
        self.assertEqual(decide(first_to_bid("Qh Ah 10h 9c 9s", "9h")), Pass())
