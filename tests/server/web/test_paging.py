import pytest
from starlette.requests import Request

from euchre_server.web.paging import Page, page_of
from euchre_server.web.problems import BadRequest


def page(query, rows=250):
    return page_of(range(rows), Request({"type": "http", "query_string": query.encode()}), "page")


def test_pages_cover_every_row_once_and_their_links_keep_the_rest_of_the_query():
    assert page("") == Page(range(100), "", "?page=2")
    assert page("a=%26&page=2") == Page(range(100, 200), "?a=%26&page=1", "?a=%26&page=3")
    assert page("page=3") == Page(range(200, 250), "?page=2", "")
    assert page("", rows=0) == Page(range(0), "", "")


@pytest.mark.parametrize("number", ["0", "4", "-1", "two", "9" * 5000], ids=lambda n: n[:4])
def test_a_page_that_is_not_there_is_refused_with_those_that_are(number):
    with pytest.raises(BadRequest, match="from 1 to 3"):
        page(f"page={number}")
