"""The ways in which a request fails, for callers that answer them differently."""

from buildaudit.errors import BuildauditError


class HttpError(BuildauditError):
    status: int | None = None
    body: bytes = b""
    """The start of the server's reply, where an API explains itself."""


class NotFound(HttpError):
    pass


class Forbidden(HttpError):
    pass


class Unreachable(HttpError):
    """No network, no such host, a time-out, or a server that stays in trouble."""


class BrokeOff(Unreachable):
    pass


class BotChallenge(HttpError):
    pass


class TooLarge(HttpError):
    pass


class WrongChecksum(HttpError):
    pass
