import json

from google.protobuf.json_format import ParseDict

from clients import samples
from euchre_arena.v1.arbiter_pb2 import Turn
from euchre_sdk.messages import read_turn


def test_the_samples_are_what_the_engine_says_today():
    assert samples.FILE.read_text("utf-8") == samples.text(), "run `make generate`"


def test_the_sdk_reads_each_sample_and_gives_its_answers():
    listed = json.loads(samples.FILE.read_text("utf-8"))
    assert len({sample["turn"]["phase"] for sample in listed}) == 5
    for sample in listed:
        assert samples.answers(read_turn(ParseDict(sample["turn"], Turn()))) == sample["answers"]
