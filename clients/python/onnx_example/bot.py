"""A bot whose first-round bids come from a small neural network. The rest is plain rules."""

from pathlib import Path

import onnxruntime
from features import CALLS, covered, features

from euchre_sdk import Action, Discard, NameTrump, Phase, Play, Turn, run

options = onnxruntime.SessionOptions()
# A hosted bot has one core, and further threads would only spin and use up its share.
options.intra_op_num_threads = options.inter_op_num_threads = 1
# Loaded before `run` connects, so on the start-up allowance and not on a game's clock.
network = onnxruntime.InferenceSession(
    str(Path(__file__).with_name("model.onnx")), options, providers=["CPUExecutionProvider"]
)


def decide(turn: Turn) -> Action:
    if covered(turn):
        scores = network.run(None, {"features": features(turn)[None]})[0][0]
        turn.note = "pass {:.1f}, order {:.1f}, alone {:.1f}".format(*scores)
        legal = [call for call in CALLS if call in turn.legal_actions]
        return max(legal, key=lambda call: scores[CALLS.index(call)])
    if turn.phase not in (Phase.PLAY, Phase.DISCARD):
        return bid(turn)
    cards = sorted(turn.legal_cards, key=turn.strength)
    if turn.phase is Phase.DISCARD:
        return Discard(cards[0])
    if turn.winning is None:
        return Play(cards[-1])
    if turn.is_ally(turn.winning.seat):
        return Play(cards[0])
    return Play(next((card for card in cards if turn.would_win(card)), cards[0]))


def bid(turn: Turn) -> Action:
    """Name the longest suit, given three trumps or no choice."""
    first = turn.legal_actions[0]
    calls = [call for call in turn.legal_actions if isinstance(call, NameTrump) and not call.alone]
    best = max(calls, key=lambda call: len(turn.trumps(call.suit)), default=None)
    if best and (isinstance(first, NameTrump) or len(turn.trumps(best.suit)) >= 3):
        return best
    return first


if __name__ == "__main__":
    run(decide)
