"""The web site's process. `process.run_site` starts it."""

import gc
import json
import os
import sys
import threading

import uvicorn

from euchre_ladder.store import Store
from euchre_server.arena.logs import configure_logging
from euchre_server.jobs import Jobs
from euchre_server.web.app import create_app
from euchre_server.web.process import Orders, taken_over
from euchre_server.web.review_queue import ReviewQueue
from euchre_server.web.site import Site

# Beyond this many at once a visitor gets a 503, so that a crowd cannot use up the memory.
_MOST_CONNECTIONS = 2000


def _hear_who_is_online(site: Site) -> None:
    for line in sys.stdin.buffer:
        site.online = {ladder: set(ids) for ladder, ids in json.loads(line).items()}
    # The site writes nothing, so there is nothing to finish.
    os._exit(0)


def main() -> None:
    if not (first := sys.stdin.buffer.readline()):
        return
    orders = Orders.model_validate_json(first)
    listener = taken_over(sys.stdin.buffer.readline().decode())
    configure_logging()
    settings = orders.settings
    site = Site(
        Store(orders.database), settings.ladders, settings.web, orders.grpc_port, orders.tls
    )
    if settings.web.reviews:
        site.reviews = ReviewQueue(Jobs(), orders.database)
    threading.Thread(target=_hear_who_is_online, args=(site,), daemon=True).start()
    config = uvicorn.Config(
        create_app(site),
        log_level="error",
        lifespan="off",
        server_header=False,
        limit_concurrency=_MOST_CONNECTIONS,
    )
    # A full collection would otherwise walk every loaded module, and hold a page up for 50 ms.
    gc.freeze()
    if sys.platform != "win32":
        os.nice(10)  # Tables come first.
    uvicorn.Server(config).run([listener])


main()
