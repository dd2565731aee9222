"""Which hosted versions play next on a ladder, against whom, and for how long."""

import itertools
import math
from collections.abc import Mapping, Sequence
from random import Random

from euchre_ladder.accounts import Version

# Past this many games a version rests, and plays one short spell every REST_SECONDS.
SETTLED_GAMES = 4000
REST_SECONDS = 3600.0
# A spell doubles a version's games, so that a new one is rated soon and start-up is paid rarely.
_FEWEST_GAMES, _MOST_GAMES = 20, 1000
_FIRST_PAUSE = 30.0
_HOUSE_SHARE = 1 / 3


class Rota:
    def __init__(self, games: Mapping[int, int], random: Random) -> None:
        """`games` are those that each version, by its id, has played on this ladder."""
        self._games = dict(games)
        self._random = random
        self._busy: set[int] = set()
        # The number of each version's latest spell.
        self._served: dict[int, int] = {}
        self._spells = itertools.count(1)
        self._due: dict[int, float] = {}
        # The length of the pause that a version is serving, or last served, for failing.
        self._pauses: dict[int, float] = {}

    def due(self, playing: Sequence[Version], now: float) -> list[Version]:
        """Those that should play now, in turn. Of those yet to have one, the fewest games first.

        By games alone, a slow bot would stay behind and take every spell.
        """
        due = [v for v in playing if v.id not in self._busy and self._due.get(v.id, now) <= now]
        return sorted(due, key=lambda v: (self._served.get(v.id, 0), self._games.get(v.id, 0)))

    def next_due(self, playing: Sequence[Version]) -> float:
        idle = (self._due.get(v.id, -math.inf) for v in playing if v.id not in self._busy)
        return min(idle, default=math.inf)

    def games_for(self, version: Version) -> int:
        games = self._games.get(version.id, 0)
        return (
            _FEWEST_GAMES if games >= SETTLED_GAMES else min(max(games, _FEWEST_GAMES), _MOST_GAMES)
        )

    def opponents(
        self, version: Version, playing: Sequence[Version], house: Sequence[Version], count: int
    ) -> list[Version]:
        """No owner twice, and none that is failing. The first are the anchor, `house[0]`."""
        if not self._games.get(version.id):
            return [house[0]] * count
        chosen: list[Version] = []
        for _ in range(count):
            owners = {each.bot.owner_id for each in (version, *chosen)}
            rivals = [
                v for v in playing if v.bot.owner_id not in owners and v.id not in self._pauses
            ]
            use_house = not rivals or self._random.random() < _HOUSE_SHARE
            chosen.append(self._random.choice(house if use_house else rivals))
        return chosen

    def begin(self, version: Version) -> None:
        self._busy.add(version.id)
        self._served[version.id] = next(self._spells)

    def count(self, version_id: int, games: int, *, failed: bool, now: float) -> None:
        """Take in a spell that a version played, whether it was its own or an opponent's."""
        self._games[version_id] = self._games.get(version_id, 0) + games
        if failed:
            pause = min(2 * self._pauses.get(version_id, _FIRST_PAUSE / 2), REST_SECONDS)
            self._pauses[version_id], self._due[version_id] = pause, now + pause
        elif games:
            self._pauses.pop(version_id, None)
            settled = self._games[version_id] >= SETTLED_GAMES
            self._due[version_id] = now + REST_SECONDS * settled

    def end(self, version: Version) -> None:
        self._busy.discard(version.id)
