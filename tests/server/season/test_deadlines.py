from datetime import UTC, datetime

import pytest

from euchre_server.errors import UserError
from euchre_server.season.deadlines import read_deadline

NOW = datetime(2027, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2027-03-01 UTC", "2027-03-02 00:00"),
        ("2027-03-01 Europe/Paris", "2027-03-01 23:00"),
        (" 2027-07-01\xa09:30  Europe/Paris", "2027-07-01 07:30"),
        ("2027-03-01T17:00-05:00", "2027-03-01 22:00"),
        ("2027-03-01T17:00:30Z", "2027-03-01 17:00:30"),
        ("2027-03-01 24:00 utc", "2027-03-02 00:00"),
        ("Now", "2027-01-01 00:00"),
    ],
)
def test_a_deadline_is_read(typed, meant):
    assert read_deadline(typed, NOW) == datetime.fromisoformat(f"{meant}Z")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("03/04/2027", "no deadline"),
        ("2027-02-30", "no deadline"),
        ("9999-12-31 UTC", "no deadline"),
        ("9999-12-31 23:59 UTC", "no deadline"),
        ("2027-03-01 5:00 pm", "no time zone"),
        ("2027-03-01 17:00 EST", "no time zone"),
        ("2027-03-01 17:00 Europe/Parris", "no time zone"),
        ("2027-10-31 02:30 Europe/Paris", "clocks change"),
        ("2027-03-28 02:30 Europe/Paris", "clocks change"),
        ("2026-03-01", "is past"),
    ],
)
def test_a_doubtful_deadline_is_refused(typed, cause):
    with pytest.raises(UserError, match=cause):
        read_deadline(typed, NOW)
