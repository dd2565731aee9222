"""Fills a template with what every page needs. Whatever goes in is escaped."""

from contextlib import suppress
from urllib.parse import quote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse

from euchre_ladder.accounts import Owner, UnknownKey
from euchre_ladder.store.database import StoreError
from euchre_server.web.site import Site, owner_key


def _link(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


_TEMPLATES = Environment(
    loader=PackageLoader("euchre_server.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["link"] = _link
_TEMPLATES.filters.update(
    segment=lambda text: quote(text, safe=":"),
    whole=lambda number: f"{round(number):,}",
    elo=lambda number: str(round(number)).replace("-", "−"),
    percent=lambda share: "–" if share is None else f"{share:.1%}",
)


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def render(request: Request, template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    page = _TEMPLATES.get_template(template).render(
        site_title=site_of(request).web.title, owner=signed_in(request), **values
    )
    return HTMLResponse(page, status)


def signed_in(request: Request) -> Owner | None:
    if key := owner_key(request):
        # The page that reports a failed database has to do without it.
        with suppress(UnknownKey, StoreError):
            return site_of(request).store.accounts.owner_for_key(key)
    return None
