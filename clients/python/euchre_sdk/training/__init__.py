"""Train a bot. The names in `__all__` are public, and all but `env` need only NumPy."""

from typing import TYPE_CHECKING, Literal

from euchre_engine.rules import Rules
from euchre_sdk.training.encoding import (
    ACTIONS,
    CARDS,
    ENCODING_VERSION,
    LAYOUT,
    OBSERVATION_SIZE,
    action_mask,
    action_number,
    encode,
)

if TYPE_CHECKING:
    from euchre_sdk.training.environment import EuchreEnv

__all__ = [
    "ACTIONS",
    "CARDS",
    "ENCODING_VERSION",
    "LAYOUT",
    "OBSERVATION_SIZE",
    "action_mask",
    "action_number",
    "encode",
    "env",
]


def env(
    rules: Rules | str = "standard",
    *,
    episode: Literal["hand", "game"] = "hand",
    render_mode: Literal["ansi", "human"] | None = None,
) -> "EuchreEnv":
    """A PettingZoo AEC environment. It needs the `training` extra."""
    from euchre_sdk.training.environment import EuchreEnv

    return EuchreEnv(Rules.named(rules) if isinstance(rules, str) else rules, episode, render_mode)
