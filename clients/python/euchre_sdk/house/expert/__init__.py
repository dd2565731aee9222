"""house:expert, which has a strong club player's habits and an eye on the score."""

from euchre_sdk import Action, Discard, Phase, Play, Turn
from euchre_sdk.house.expert import bidding, discarding, following, leading
from euchre_sdk.house.expert.reading import Reading


def decide(turn: Turn) -> Action:
    if turn.phase is Phase.PLAY:
        reading = Reading(turn)
        return Play(following.follow(reading) if turn.trick else leading.lead(reading))
    if turn.phase is Phase.DISCARD:
        return Discard(discarding.discard(turn, turn.hand))
    if turn.phase is Phase.DEFENCE:
        return bidding.defend(turn)
    return bidding.call(turn)
