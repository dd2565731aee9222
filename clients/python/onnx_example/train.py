"""`python train.py LOG BOT` fits model.onnx to one bot's choices in a log. It needs `onnx`."""

import sys
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from euchre_sdk.training import ACTIONS, ENCODING_VERSION, OBSERVATION_SIZE
from euchre_server.training import UserError, read_examples

HIDDEN, EPOCHS, BATCH, RATE, MOMENTUM = 96, 12, 256, 0.15, 0.9

Floats = NDArray[np.float32]
# Half precision is plenty for an observation, and halves the memory.
LESSON = np.dtype([("row", "f2", OBSERVATION_SIZE), ("legal", "?", len(ACTIONS)), ("action", "i8")])


def forward(weights: dict[str, Floats], rows: Floats, legal: NDArray) -> tuple[Floats, Floats]:
    hidden = np.maximum(rows @ weights["w1"] + weights["b1"], 0)
    return hidden, np.where(legal, hidden @ weights["w2"] + weights["b2"], -np.inf)


def fit(lessons: NDArray) -> dict[str, Floats]:
    """One hidden layer, by gradient descent with momentum on the cross-entropy."""
    random = np.random.default_rng(0)
    shapes = {
        "w1": (OBSERVATION_SIZE, HIDDEN),
        "b1": (HIDDEN,),
        "w2": (HIDDEN, len(ACTIONS)),
        "b2": (len(ACTIONS),),
    }
    weights = {
        name: random.normal(0, 0.05, size).astype(np.float32) for name, size in shapes.items()
    }
    speeds = {name: np.zeros_like(weight) for name, weight in weights.items()}
    for epoch in range(EPOCHS):
        for picks in np.array_split(random.permutation(len(lessons)), len(lessons) // BATCH + 1):
            batch = lessons[picks]
            rows = batch["row"].astype(np.float32)
            hidden, scores = forward(weights, rows, batch["legal"])
            error = np.exp(scores - scores.max(axis=1, keepdims=True))
            error /= error.sum(axis=1, keepdims=True)
            error[np.arange(len(batch)), batch["action"]] -= 1
            back = (error @ weights["w2"].T) * (hidden > 0)
            slopes = (rows.T @ back, back.sum(axis=0), hidden.T @ error, error.sum(axis=0))
            for name, slope in zip(weights, slopes, strict=True):
                speeds[name] = MOMENTUM * speeds[name] + slope / len(batch)
                weights[name] -= RATE * (1 - epoch / EPOCHS) * speeds[name]
    return weights


def save(weights: dict[str, Floats], path: Path) -> None:
    graph = helper.make_graph(
        [
            helper.make_node("Gemm", ["observations", "w1", "b1"], ["sums"]),
            helper.make_node("Relu", ["sums"], ["hidden"]),
            helper.make_node("Gemm", ["hidden", "w2", "b2"], ["scores"]),
        ],
        "policy",
        [
            helper.make_tensor_value_info(
                "observations", TensorProto.FLOAT, ["turns", OBSERVATION_SIZE]
            )
        ],
        [helper.make_tensor_value_info("scores", TensorProto.FLOAT, ["turns", len(ACTIONS)])],
        [numpy_helper.from_array(weight, name) for name, weight in weights.items()],
    )
    # Old versions, so that any onnxruntime reads it.
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    helper.set_model_props(model, {"encoding": str(ENCODING_VERSION)})
    onnx.checker.check_model(model)
    onnx.save(model, path)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    examples = read_examples(sys.argv[1], bot=sys.argv[2])
    try:
        lessons = np.fromiter(((e.observation, e.action_mask, e.action) for e in examples), LESSON)
    except UserError as error:
        sys.exit(str(error))
    if len(lessons) < BATCH:
        sys.exit(f"The log has only {len(lessons)} choices to learn from: play more games.")
    taught, unseen = np.split(lessons, [len(lessons) * 19 // 20])
    fitted = fit(taught)
    save(fitted, Path(__file__).with_name("model.onnx"))
    _, scores = forward(fitted, unseen["row"].astype(np.float32), unseen["legal"])
    agreed = np.mean(scores.argmax(axis=1) == unseen["action"])
    print(
        f"Fitted to {len(taught):,} choices, it agrees with {agreed:.1%} of {len(unseen):,} more."
    )
    print(f"Choosing at random would agree with {np.mean(1 / unseen['legal'].sum(axis=1)):.1%}.")
