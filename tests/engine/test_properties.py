"""Seeded random games under every combination of options, held to a plain reading of the rules."""

import random
from dataclasses import fields
from functools import cache
from itertools import product

import pytest

from euchre_engine.actions import EVERY_ACTION, PASS, Discard, Play
from euchre_engine.cards import Card
from euchre_engine.dealing import Dealing
from euchre_engine.game import Game
from euchre_engine.hand import Phase
from euchre_engine.illegal import IllegalAction
from euchre_engine.rules import LonerLead, Rules, RulesError

SWITCH = (False, True)
OPTIONS = {
    "players": (2, 3, 4),
    "deck": (24, 28, 32),
    "joker": SWITCH,
    "discard_upcard": SWITCH,
    "stick_the_dealer": SWITCH,
    "defend_alone": SWITCH,
    "canadian_loner": SWITCH,
    "loner_lead": tuple(LonerLead),
}


@cache
def every_rules():
    found, chance = [], random.Random(0)
    for values in product(*OPTIONS.values()):
        options = dict(zip(OPTIONS, values, strict=True))
        try:
            found.append(Rules(**options, target=chance.choice((1, 5, 7, 10))))
        except RulesError:
            assert options["players"] < 4
    return found


def positions(seed):
    """One game under each rules, yielded before every move and once more at its end."""
    chance = random.Random(seed)
    for rules in every_rules():
        game = Game(Dealing(rules, chance.randbytes(32)))
        # No hand takes 35 moves, and at least one in 13 scores.
        for _ in range(35 * 13 * rules.sides * rules.target):
            yield game
            legal = game.legal_actions
            if not legal:
                break
            # Without a taste for passing the second round would hardly be reached.
            game.push(PASS if PASS in legal and chance.random() < 0.6 else chance.choice(legal))
        else:
            pytest.fail(f"a game of {rules} did not end")


def finished(seed):
    return (game for game in positions(seed) if game.winner is not None)


def cards_in(value):
    if isinstance(value, Card):
        return [value]
    if isinstance(value, Play | Discard):
        return [value.card]
    return [card for part in value for card in cards_in(part)] if isinstance(value, tuple) else []


def plain_rank(card, trump):
    """A card's suit and rank, worked out without the engine's tables."""
    suit, rank = divmod(card, 16)
    if rank == 15:
        return trump, 17
    if rank == 11 and trump in (suit, 5 - suit):
        return trump, 16 if suit == trump else 15
    return suit, rank


def test_every_option_is_tried():
    assert {*OPTIONS, "target"} == {field.name for field in fields(Rules)}
    assert len(every_rules()) == 192 + 24 + 24


def test_cards_are_conserved():
    for game in positions(1):
        hand, view = game.hand, game.view(game.hand.public.dealer)
        dealt = [*sum(hand.deal.holdings, ()), hand.deal.upcard]
        assert len(set(dealt)) == 5 * game.rules.players + 1 and set(dealt) <= set(game.rules.cards)
        found = [card for held in hand.held for card in held] + [card for _, card in view.played]
        found += [hand.discard] if hand.discard else []
        found += [] if view.upcard_taken else [view.upcard]
        assert sorted(found) == sorted(dealt)


def test_a_view_holds_no_card_that_its_seat_has_not_seen():
    chance = random.Random(2)
    for game in positions(2):
        hand, seat = game.hand, chance.randrange(game.rules.players)
        played = [move.card for move in hand.moves if isinstance(move, Play)]
        known = {*hand.deal.holdings[seat], hand.deal.upcard, *played}
        view = game.view(seat)
        assert set(cards_in(tuple(vars(view).values()))) == known
        assert set(view.unseen) == set(game.rules.cards) - known


def test_a_seat_must_follow_suit_if_it_can_and_may_otherwise_play_any_card():
    for game in positions(3):
        hand = game.hand.public
        if hand.phase is Phase.PLAY:
            held = sorted(game.hand.held[game.to_act])
            led = plain_rank(hand.trick[0].card, hand.trump)[0] if hand.trick else None
            following = [card for card in held if plain_rank(card, hand.trump)[0] == led]
            assert [action.card for action in game.legal_actions] == (following or held)


def test_tricks_go_clockwise_to_the_highest_card_whose_seat_leads_next():
    for game in finished(4):
        for hand in (hand.public for hand in game.hands if hand.public.trump):
            clockwise = list(range(game.rules.players)) * 2
            from_loner = hand.alone and game.rules.loner_lead == "left_of_loner"
            leader = (hand.maker if from_loner else hand.dealer) + 1
            assert len(hand.tricks) == 5
            for trick in hand.tricks:
                seats = clockwise[leader : leader + game.rules.players]
                seats = [seat for seat in seats if seat not in hand.sitting_out]
                assert [seat for seat, _ in trick.cards] == seats
                ranks = [plain_rank(card, hand.trump) for _, card in trick.cards]
                powers = [(suit == hand.trump, suit == ranks[0][0], rank) for suit, rank in ranks]
                leader = seats[powers.index(max(powers))]
                assert trick.winner == leader


def test_every_game_ends_at_its_target_with_the_points_that_its_tricks_earn():
    outcomes = set()
    for game in (game for seed in range(5, 10) for game in finished(seed)):
        rules, score = game.rules, [0] * game.rules.sides
        for number, hand in enumerate(hand.public for hand in game.hands):
            assert max(score) < rules.target
            assert hand.dealer == (game.dealing.cut.dealer + number) % rules.players
            if hand.maker is None:
                continue
            makers = {hand.maker, rules.partner_of(hand.maker)}
            tricks = sum(trick.winner in makers for trick in hand.tricks)
            march = 4 if hand.sitting_out else {2: 2, 3: 3, 4: 2}[rules.players]
            euchre = 4 if len(hand.sitting_out) == 2 else 2
            points = [euchre, euchre, euchre, 1, 1, march][tricks]
            for side in range(rules.sides):
                score[side] += points if (side in makers) == (tricks >= 3) else 0
            outcomes.add((rules.players, tricks >= 3, points))
        assert game.score == tuple(score)
        assert score[game.winner] == max(score) >= rules.target
    assert len(outcomes) == 3 + 3 + 5, "some way to score never came up"


def test_every_move_that_is_not_offered_is_refused():
    chance = random.Random(10)
    for game in positions(10):
        action = chance.choice(EVERY_ACTION[:12] if chance.random() < 0.5 else EVERY_ACTION)
        if action not in game.legal_actions:
            with pytest.raises(IllegalAction):
                game.push(action)
