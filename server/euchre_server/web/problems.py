"""Why a page or an API call cannot be answered. The message is a sentence for the visitor."""


class Problem(Exception):
    status: int


class BadRequest(Problem):
    status = 400


class NotFound(Problem):
    status = 404
