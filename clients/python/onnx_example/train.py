"""Fits model.onnx to house:expert's first-round bids. Needs `pip install onnx`."""

from pathlib import Path

import numpy as np
import onnx
from features import CALLS, WIDTH, covered, features
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from euchre_engine.dealing import Dealing
from euchre_engine.game import Game
from euchre_sdk import Rules, Turn
from euchre_sdk.house.expert import decide

DEALS, HIDDEN, EPOCHS, BATCH, RATE = 20_000, 24, 30, 128, 0.3

Floats = NDArray[np.float32]


def lessons(deals: range) -> tuple[Floats, NDArray[np.int64]]:
    """Each first-round turn of a game's first hand, and the expert's call."""
    rows, calls = [], []
    for number in deals:
        game = Game(Dealing(Rules(), number.to_bytes(32)))
        while covered(turn := Turn(**vars(game.view(game.to_act)))):
            call = decide(turn)
            rows.append(features(turn))
            calls.append(CALLS.index(call))
            game.push(call)
    return np.array(rows), np.array(calls)


def forward(weights: dict[str, Floats], rows: Floats) -> tuple[Floats, Floats]:
    hidden = np.maximum(rows @ weights["w1"] + weights["b1"], 0)
    return hidden, hidden @ weights["w2"] + weights["b2"]


def fit(rows: Floats, calls: NDArray[np.int64]) -> dict[str, Floats]:
    """One hidden layer, by stochastic gradient descent on the cross-entropy."""
    random = np.random.default_rng(0)
    shapes = {
        "w1": (WIDTH, HIDDEN),
        "b1": (HIDDEN,),
        "w2": (HIDDEN, len(CALLS)),
        "b2": (len(CALLS),),
    }
    weights = {
        name: random.normal(0, 0.2, size).astype(np.float32) for name, size in shapes.items()
    }
    for epoch in range(EPOCHS):
        for batch in np.array_split(random.permutation(len(rows)), len(rows) // BATCH):
            hidden, scores = forward(weights, rows[batch])
            error = np.exp(scores - scores.max(axis=1, keepdims=True))
            error /= error.sum(axis=1, keepdims=True)
            error[np.arange(len(batch)), calls[batch]] -= 1
            back = (error @ weights["w2"].T) * (hidden > 0)
            slopes = (rows[batch].T @ back, back.sum(axis=0), hidden.T @ error, error.sum(axis=0))
            for weight, slope in zip(weights.values(), slopes, strict=True):
                weight -= RATE * (1 - epoch / EPOCHS) * slope / len(batch)
    return weights


def save(weights: dict[str, Floats], path: Path) -> None:
    graph = helper.make_graph(
        [
            helper.make_node("Gemm", ["features", "w1", "b1"], ["sums"]),
            helper.make_node("Relu", ["sums"], ["hidden"]),
            helper.make_node("Gemm", ["hidden", "w2", "b2"], ["scores"]),
        ],
        "first_round",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, ["turns", WIDTH])],
        [helper.make_tensor_value_info("scores", TensorProto.FLOAT, ["turns", len(CALLS)])],
        [numpy_helper.from_array(weight, name) for name, weight in weights.items()],
    )
    # Old versions, so that any onnxruntime reads it.
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    onnx.checker.check_model(model)
    onnx.save(model, path)


if __name__ == "__main__":
    fitted = fit(*lessons(range(DEALS)))
    save(fitted, Path(__file__).with_name("model.onnx"))
    rows, calls = lessons(range(DEALS, DEALS + 2000))
    agreed = np.mean(forward(fitted, rows)[1].argmax(axis=1) == calls)
    print(f"On {len(calls):,} new turns it agrees with house:expert on {agreed:.1%}.")
    print(f"Always passing would agree on {np.mean(calls == 0):.1%}.")
