"""A bot whose every choice comes from a small neural network, run once for all its open turns."""

from pathlib import Path

import numpy as np
import onnxruntime

from euchre_sdk import Action, Turn, run
from euchre_sdk.training import ACTIONS, ENCODING_VERSION, action_mask, encode

options = onnxruntime.SessionOptions()
# A hosted bot has one core, and further threads would only spin and use up its share.
options.intra_op_num_threads = options.inter_op_num_threads = 1
# Loaded before `run` connects, so on the start-up allowance and not on a game's clock.
network = onnxruntime.InferenceSession(
    str(Path(__file__).with_name("model.onnx")), options, providers=["CPUExecutionProvider"]
)
if network.get_modelmeta().custom_metadata_map["encoding"] != str(ENCODING_VERSION):
    raise SystemExit("model.onnx was fitted to another encoding: run train.py again.")


def decide_all(turns: list[Turn]) -> list[Action]:
    scores = network.run(None, {"observations": np.stack([encode(turn) for turn in turns])})[0]
    legal = np.stack([action_mask(turn) for turn in turns])
    return [ACTIONS[number] for number in np.where(legal, scores, -np.inf).argmax(axis=1)]


if __name__ == "__main__":
    run(decide_all, batch=True)
