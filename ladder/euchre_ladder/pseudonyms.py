"""Public names for invited owners. They are drawn at random, so they tell nothing of anyone."""

import secrets
from collections.abc import Container

_FIRST = """amber ashen azure bold brave breezy bright brisk calm cedar clever cobalt copper coral
crimson dapper dawn deft dusky eager fabled fleet frosty gallant gentle golden hardy hazel indigo
ivory jade jolly keen lively lucky lunar maple mellow merry misty nimble noble olive plucky polar
quiet rapid russet sandy silver snowy solar spry steady sunny swift teal tidy velvet witty"""
_SECOND = """alder aspen badger beacon birch bison brook canyon comet condor crane delta dolphin
eagle egret elk ember falcon fern finch fjord fox gecko glacier harbour hare hawk heron ibis juniper
kestrel koala lagoon lark lynx marten meadow merlin newt orca osprey otter owl panda pebble plover
puffin quail raven reef robin salmon sparrow spruce summit swan tern tiger willow wren"""
_TRIES_A_LENGTH = 8


def new_pseudonym(taken: Container[str]) -> str:
    """Two words, and digits too once those run short."""
    tries = 0
    while True:
        digits = "".join(secrets.choice("0123456789") for _ in range(tries // _TRIES_A_LENGTH))
        name = f"{secrets.choice(_FIRST.split())}-{secrets.choice(_SECOND.split())}{digits}"
        if name not in taken:
            return name
        tries += 1
