"""Reads a deadline as an organiser types it, and writes it so that nobody can mistake it."""

import re
from datetime import MAXYEAR, UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from euchre_server.errors import UserError

_FORM = re.compile(
    r"(?P<date>\d{4}-\d\d-\d\d)(?:[T ]+(?P<time>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?))? *(?P<zone>\S*)",
    re.ASCII,
)
_EXAMPLES = "'2027-03-01 17:00 Europe/Paris', 2027-03-01T17:00+01:00 or '2027-03-01 UTC'"


def read_deadline(text: str, now: datetime) -> datetime:
    """A bare date means its end. With no zone, it is this machine's. It may not be past."""
    text = " ".join(text.split())
    if text.lower() == "now":
        return now
    if not (typed := _FORM.fullmatch(text)):
        raise UserError(f"{text!r} is no deadline. Write one like {_EXAMPLES}.")
    zone = _zone(typed["zone"])
    try:
        wall = datetime.fromisoformat(typed["date"])
        if typed["time"] in (None, "24:00"):
            wall += timedelta(days=1)
        else:
            hour, _, rest = typed["time"].partition(":")
            wall = datetime.fromisoformat(f"{typed['date']}T{hour:0>2}:{rest}")
        readings = {wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)}
    except (ValueError, OverflowError) as error:
        raise UserError(f"{text!r} is no deadline: {error}.") from None
    # Any later, and some readers' clocks could not show it.
    if max(readings).year == MAXYEAR:
        raise UserError(f"{text!r} is no deadline: give a year before {MAXYEAR}.")
    if len(readings) > 1 and typed["time"]:
        raise UserError(f"The clocks change at {text}. Give its zone as an offset, like +01:00.")
    if max(readings) < now:
        raise UserError(
            f"{deadline_words(max(readings))} is past. Give a time to come, or the word now."
        )
    return max(readings)


def deadline_words(deadline: datetime) -> str:
    """In UTC, and on this machine's clock if that differs."""
    words, local = f"{deadline.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC", deadline.astimezone()
    return f"{words} ({local:%Y-%m-%d %H:%M %Z} here)" if local.utcoffset() else words


def _zone(name: str) -> tzinfo | None:
    if not name:
        return None
    if name.upper() in ("Z", "UTC", "GMT"):
        return UTC
    try:
        if name[0] in "+-":
            return datetime.fromisoformat(f"2000-01-01T00:00{name}").tzinfo
        # An abbreviation such as EST or IST is not one place's time all year.
        if "/" in name:
            return ZoneInfo(name)
    except (ValueError, KeyError, OSError):
        pass
    raise UserError(f"{name!r} is no time zone. Name one like Europe/Paris, +01:00 or UTC.")
