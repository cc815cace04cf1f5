"""The errors that are a caller's to handle. Each message is one line, fit to show a user."""


class AgentNodError(Exception):
    """`code` is what the wire protocol calls the failure."""

    def __init__(self, message: str, code: str = "bad_request") -> None:
        super().__init__(message)
        self.code = code


class InputError(AgentNodError, ValueError):
    """An utterance, option or file that cannot be used."""


class ServiceError(AgentNodError):
    """The server refused a request."""


class ServiceTimeoutError(ServiceError, TimeoutError):
    """The server did not answer in time. The request may or may not have reached it."""


class UnreachableError(ServiceTimeoutError):
    """There was no connection to the server in time, so the request was never sent."""
