import hmac
from collections import Counter
from itertools import permutations, product

import pytest
from scipy.stats import chisquare

from euchre_engine import dealing
from euchre_engine.cards import Card, parse_cards
from euchre_engine.dealing import Cut, Dealing, shuffle
from euchre_engine.rules import STANDARD, Rules
from tests.engine.staging import secret

# The secrets are fixed, so these tests give the same answer on every run.
SIGNIFICANT = 0.001


@pytest.mark.parametrize(
    ("shuffles", "lowest_first", "draws"),
    [
        (["Kc 9d Qh Ts"], (1, 3, 2, 0), ["Kc", "9d", "Qh", "Ts"]),
        (["9c Kd Ah Js"], (2, 0, 3, 1), ["9c", "Kd", "Ah", "Js"]),
        # A second draw orders only those who tied: an ace there does not win the deal.
        (["Kc 9d Kh Ts", "Qc Ad"], (1, 3, 2, 0), ["Kc Qc", "9d", "Kh Ad", "Ts"]),
        (["Kc 9d Kh 9s", "Qc Td", "9c Jd"], (3, 1, 0, 2), ["Kc 9c", "9d Qc", "Kh Jd", "9s Td"]),
        (
            ["9c 9d 9h As", "Kc Td Kh", "Qc Jc"],
            (3, 1, 2, 0),
            ["9c Kc Qc", "9d Td", "9h Kh Jc", "As"],
        ),
        (["Jc Js", "Ac Ad", "Kc Qc"], (1, 0), ["Jc Ac Kc", "Js Ad Qc"]),
        (["Qc Kd Th"], (2, 0, 1), ["Qc", "Kd", "Th"]),
    ],
)
def test_the_cut_orders_players_ace_low_and_ties_draw_again(
    monkeypatch, shuffles, lowest_first, draws
):
    tops = {f"cut {number}": parse_cards(top) for number, top in enumerate(shuffles, 1)}
    monkeypatch.setattr(dealing, "shuffle", lambda cards, secret, label: tops.pop(label))
    cut = Dealing(Rules(players=len(draws)), secret(0)).cut
    assert cut == (tuple(map(parse_cards, draws)), lowest_first)
    assert cut.dealer == lowest_first[0]
    assert not tops


def test_the_joker_takes_no_part_in_the_cut():
    for number in range(50):
        assert (
            Dealing(Rules(joker=True), secret(number)).cut == Dealing(STANDARD, secret(number)).cut
        )


def test_the_two_highest_play_the_two_lowest_with_the_highest_left_of_the_dealer():
    for order in permutations(range(4)):
        cut = Cut((), order)
        from_dealer = [cut.places_by_seat()[(cut.dealer + step) % 4] for step in range(4)]
        assert from_dealer == [order[0], order[3], order[1], order[2]]


def test_without_partners_nobody_moves():
    assert Cut((), (1, 0)).places_by_seat() == (0, 1)
    assert Cut((), (2, 0, 1)).places_by_seat() == (0, 1, 2)


@pytest.mark.parametrize(
    ("dealer", "holdings", "upcard"),
    [
        (3, ["9c Tc Jc 9h Th", "Qc Kc Ac Jh Qh", "9d Td Jd Kh Ah", "Qd Kd Ad 9s Ts"], "Js"),
        (0, ["Qd Kd Ad 9s Ts", "9c Tc Jc 9h Th", "Qc Kc Ac Jh Qh", "9d Td Jd Kh Ah"], "Js"),
        (1, ["Qc Kc Ac Ad 9h", "9d Td Jd Th Jh", "9c Tc Jc Qd Kd"], "Qh"),
        (0, ["Qc Kc Ac Jd Qd", "9c Tc Jc 9d Td"], "Kd"),
    ],
)
def test_the_deal_goes_from_the_eldest_in_threes_then_twos(monkeypatch, dealer, holdings, upcard):
    monkeypatch.setattr(dealing, "shuffle", lambda cards, secret, label: list(cards))
    deal = Dealing(Rules(players=len(holdings)), secret(0)).deal(1, dealer)
    assert deal == (tuple(map(parse_cards, holdings)), Card.parse(upcard))


@pytest.mark.parametrize("size", [0, 31, 33, 64])
def test_a_secret_has_exactly_32_bytes(size):
    with pytest.raises(ValueError, match=f"a secret has 32 bytes, not {size}"):
        Dealing(STANDARD, bytes(size))


def test_seat_seeds_differ_and_fit_a_javascript_number():
    seeds = {Dealing(STANDARD, secret(n)).seat_seed(seat) for n in range(50) for seat in range(4)}
    assert len(seeds) == 200 and 2**47 < max(seeds) < 2**48


def uniformity(outcomes, possible):
    """The chance that a fair source would give counts at least this uneven."""
    counts, possible = Counter(outcomes), list(possible)
    assert set(counts) <= set(possible)
    return chisquare([counts[outcome] for outcome in possible]).pvalue


def biased_shuffle(cards, secret, label):
    """The shuffle without its skipping of high bytes."""
    deck = list(cards)
    stream = hmac.digest(secret, f"{label} 0".encode(), "sha256")
    for size, byte in zip(range(len(deck), 1, -1), stream, strict=False):
        deck[size - 1], deck[byte % size] = deck[byte % size], deck[size - 1]
    return deck


@pytest.mark.parametrize(("method", "fair"), [(shuffle, True), (biased_shuffle, False)])
def test_any_card_is_as_likely_in_any_position_which_modulo_bias_would_break(method, fair):
    decks = [method(STANDARD.cards, secret(number), "deal 1") for number in range(50_000)]
    worst = min(uniformity(position, STANDARD.cards) for position in zip(*decks, strict=True))
    assert (worst > SIGNIFICANT / 24) == fair


def test_every_order_of_a_small_deck_is_as_likely():
    cards = STANDARD.cards[:5]
    orders = (tuple(shuffle(cards, secret(number), "deal 1")) for number in range(12_000))
    assert uniformity(orders, permutations(cards)) > SIGNIFICANT


@pytest.mark.parametrize("rules", [STANDARD, Rules(players=3, deck=32, joker=True)], ids=str)
def test_every_seat_and_the_upcard_get_every_card_as_often(rules):
    deals = [
        Dealing(rules, secret(n // 10)).deal(n % 10 + 1, n % rules.players) for n in range(8000)
    ]
    assert uniformity((deal.upcard for deal in deals), rules.cards) > SIGNIFICANT
    for seat in range(rules.players):
        cards = (card for deal in deals for card in deal.holdings[seat])
        assert uniformity(cards, rules.cards) > SIGNIFICANT


def test_one_deal_tells_nothing_of_the_next():
    games = (Dealing(STANDARD, secret(number)) for number in range(8000))
    upcards = ((game.deal(1, 0).upcard, game.deal(2, 1).upcard) for game in games)
    assert uniformity(upcards, product(STANDARD.cards, repeat=2)) > SIGNIFICANT


@pytest.mark.parametrize("players", [2, 3, 4])
def test_every_order_of_the_cut_is_as_likely(players):
    rules = Rules(players=players)
    orders = (Dealing(rules, secret(number)).cut.lowest_first for number in range(6000))
    assert uniformity(orders, permutations(range(players))) > SIGNIFICANT
