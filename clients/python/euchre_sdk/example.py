"""A first bot. It makes trump with three trumps, and takes a trick as cheaply as it can."""

from euchre_sdk import Action, Discard, NameTrump, OrderUp, Phase, Play, Suit, Turn, run


def decide(turn: Turn) -> Action:
    if turn.phase is Phase.PLAY:
        winners = [card for card in turn.legal_cards if turn.would_win(card)]
        return Play(min(winners or turn.legal_cards, key=turn.strength))
    if turn.phase is Phase.DISCARD:
        return Discard(min(turn.legal_cards, key=turn.strength))
    for suit in Suit:
        call = OrderUp() if suit is turn.upcard.suit else NameTrump(suit)
        if call in turn.legal_actions and len(turn.trumps(suit)) >= 3:
            return call
    return turn.legal_actions[0]  # a pass, wherever one is allowed


if __name__ == "__main__":
    run(decide)
