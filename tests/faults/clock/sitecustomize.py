"""On PYTHONPATH, shifts a process's wall clock by the seconds that the file CLOCK_SHIFT holds."""

import datetime
import os
import time
from pathlib import Path

_shift, _true_time, _true_datetime = Path(os.environ["CLOCK_SHIFT"]), time.time, datetime.datetime


class _AnyDatetime(type):
    def __instancecheck__(cls, instance):
        return isinstance(instance, _true_datetime)


class _Shifted(_true_datetime, metaclass=_AnyDatetime):
    @classmethod
    def now(cls, tz=None):
        return _true_datetime.fromtimestamp(time.time(), tz)


time.time = lambda: _true_time() + float(_shift.read_text())
time.time_ns = lambda: int(time.time() * 1e9)
datetime.datetime = _Shifted
