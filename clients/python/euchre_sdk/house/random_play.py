"""house:random, which finds every legal action equally good."""

from euchre_sdk import Action, Turn


def decide(turn: Turn) -> Action:
    return turn.random.choice(turn.legal_actions)
