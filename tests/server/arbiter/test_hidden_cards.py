"""Change the cards that a seat cannot see, and its messages stay the same to the byte."""

from collections import Counter
from random import Random

from euchre_engine.actions import Discard, Play
from euchre_engine.dealing import Deal, Dealing
from euchre_engine.dealt_hand import DealtHand
from euchre_engine.hand import Phase
from euchre_engine.illegal import IllegalAction
from euchre_server.arbiter.seat import Entrant
from tests.engine.test_properties import every_rules
from tests.server.arbiter.tables import Watched

RULES = list(every_rules())


class Stacked(Dealing):
    """The same commitment, cut and seeds, over other cards."""

    def __init__(self, original, deals):
        super().__init__(original.rules, original.secret)
        self.deals = deals

    def deal(self, hand_number, dealer):
        return self.deals[hand_number - 1]


def disguise(hand, seat, random):
    """Another deal and discard under which the same calls and plays are legal."""
    public = hand.public
    played = {move.card for move in hand.moves if isinstance(move, Play)}
    known = {*hand.deal.holdings[seat], public.upcard, *played}
    hidden = [card for card in public.rules.cards if card not in known]
    for _ in range(30):
        swap = dict(zip(hidden, random.sample(hidden, len(hidden)), strict=True))
        holdings = [sorted(swap.get(card, card) for card in held) for held in hand.deal.holdings]
        other = DealtHand(
            public.rules, public.dealer, Deal(holdings, public.upcard), public.thrown_in
        )
        try:
            for move in hand.moves:
                if isinstance(move, Discard) and seat != public.dealer:
                    move = random.choice([a for a in other.legal_actions if a.card not in played])
                other.push(move)
        except IllegalAction:
            continue
        return other
    return hand


def play_to_a_turn(rules, random):
    watched = Watched(Dealing(rules, random.randbytes(32)))
    phase = random.choice([phase for phase in Phase if phase is not Phase.OVER])
    skip = random.randrange(60)
    while watched.table.result is None:
        skip -= 1
        if skip < 0 and watched.turn.phase == phase and random.random() < 0.4:
            return watched
        legal = watched.game.legal_actions
        bidding = watched.turn.phase != Phase.PLAY
        watched.move(legal[0] if bidding and random.random() < 0.7 else random.choice(legal))
    return None


def test_a_seat_is_sent_the_same_bytes_whatever_the_cards_it_cannot_see():
    random = Random(2)
    phases, forced_differently = Counter(), 0
    for case in range(3 * len(RULES)):
        real = play_to_a_turn(RULES[case % len(RULES)], random)
        if real is None:
            continue
        seat = real.turn.seat
        hands = [disguise(hand, seat, random) for hand in real.game.hands]
        # Other opponents too, as a seat is not told who they are.
        names = [f"bot{n}" if n == seat else f"other{n}" for n in range(real.game.rules.players)]
        other = Watched(
            Stacked(real.game.dealing, [hand.deal for hand in hands]),
            [Entrant(name, "1") for name in names],
        )
        now = 0.0
        while (len(other.game.hands), other.game.hand.moves) != (len(hands), hands[-1].moves):
            # And slower ones, as it is not told their timings.
            now += 0.0 if other.turn.seat == seat else 1.01
            other.move(hands[len(other.game.hands) - 1].moves[len(other.game.hand.moves)], now)

        assert other.sent[seat] == real.sent[seat]
        phases[real.turn.phase] += other.game.hand.held != real.game.hand.held
        turns = [[each.turns for each in watched.table.seats] for watched in (real, other)]
        forced_differently += turns[0] != turns[1]
    assert all(phases[phase] >= 10 for phase in Phase if phase is not Phase.OVER), phases
    assert forced_differently >= 20
