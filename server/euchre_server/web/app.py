"""The web application: the pages, the API, and what every answer carries."""

from starlette.applications import Starlette

from euchre_server.web.site import Site


def create_app(site: Site) -> Starlette:
    return Starlette()
