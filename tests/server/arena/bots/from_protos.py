"""A bot written from the .proto files alone. Its argument is the folder that protoc wrote to.

It prints every event but turns and hands as a line of JSON, and leaves after three games.
"""

import json
import os
import queue
import sys

import grpc
from google.protobuf.json_format import MessageToDict

sys.path.insert(0, sys.argv[1])
from euchre_arena.v1 import arbiter_pb2, arbiter_pb2_grpc

requests = queue.SimpleQueue()
requests.put(arbiter_pb2.PlayRequest(hello={}))
channel = grpc.insecure_channel(os.environ["EUCHRE_SERVER"], [("grpc.enable_http_proxy", 0)])
metadata = [("authorization", f"Bearer {os.environ['EUCHRE_TOKEN']}")]
arbiter = arbiter_pb2_grpc.ArbiterServiceStub(channel)
games = 0
for response in arbiter.Play(iter(requests.get, None), metadata=metadata):
    for event in response.events:
        kind = event.WhichOneof("event")
        if kind == "turn":
            decision = {"turn_id": event.turn.id, "action": event.turn.legal_actions[-1]}
            requests.put(arbiter_pb2.PlayRequest(decisions=[decision]))
        elif kind != "hand_ended":
            print(json.dumps({"event": kind, **MessageToDict(getattr(event, kind))}))
        if kind == "game_ended" and (games := games + 1) == 3:
            requests.put(arbiter_pb2.PlayRequest(leave=True))
requests.put(None)
ours = [module for name, module in sys.modules.items() if name.startswith("euchre")]
print(json.dumps({"event": "imported", "files": [m.__file__ for m in ours if m.__file__]}))
