"""All of a call but the waiting, which is the only thing that the sync and async clients do differently."""

import copy
import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime
from typing import Any, Generic, Self, TypedDict, TypeVar, Unpack

import httpx

Result = dict[str, Any]
"""A reply just as the API gives it, so its keys are in camelCase."""

R = TypeVar("R")
"""A `Result`, or a coroutine that gives one."""
T = TypeVar("T")
"""Text, or a coroutine that gives it."""


class Scope(TypedDict, total=False):
    tenant: str | None
    app: str | None
    user: str | None
    agent: str | None
    project: str | None
    session: str | None


class StillroomError(Exception):
    """Every failure of a call. `code` is the server's, `unavailable` if it was not reached, or `timeout`."""

    def __init__(self, message: str, code: str = "unavailable", field: str | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.field = field
        self.status: int | None = None
        self.retry_after_seconds: int | None = None


class Base(ABC, Generic[R, T]):
    default_timeout = 60.0

    def __init__(
        self, url: str | None = None, *, token: str | None = None, timeout: float | None = None, **scope: Unpack[Scope]
    ) -> None:
        """`url` and `token` default to STILLROOM_URL and STILLROOM_TOKEN. `timeout` is in seconds."""
        url = (url or os.environ.get("STILLROOM_URL") or "http://127.0.0.1:8492").strip()
        token = (os.environ.get("STILLROOM_TOKEN", "") if token is None else token).strip()
        if not re.fullmatch(r"https?://[^/@?#]+(/[^?#]*)?", url, re.IGNORECASE):
            raise StillroomError("Give an address such as http://server:8492, and any token apart.", "invalid_settings")
        if not re.fullmatch(r"[!-~]*", token):
            raise StillroomError("That is not a token.", "invalid_settings")
        self.url = re.sub(r"(/mcp|/api/v1)?/*$", "", url, count=1)
        self.timeout = self.default_timeout if timeout is None else timeout
        self.scope = _checked(scope)
        self._open(
            base_url=f"{self.url}/api/v1/",
            headers={"content-type": "application/json"} | ({"authorization": f"Bearer {token}"} if token else {}),
            timeout=self.timeout,
            # Memories for this machine must not go out through HTTP_PROXY.
            trust_env=httpx.URL(url).host not in ("127.0.0.1", "localhost", "::1"),
        )

    def with_scope(self, **scope: Unpack[Scope]) -> Self:
        """A client whose default scope has these parts too. It shares this one's connections."""
        narrower = copy.copy(self)
        narrower.scope = self.scope | _checked(scope)
        return narrower

    def _call(self, operation: str, arguments: Mapping[str, Any], *as_they_are: str) -> R:
        """Takes a method's `locals()`. The server applies each part of `scope` that the operation has."""
        given = {key: value for key, value in arguments.items() if key not in ("self", "scope") and value is not None}
        body = {key if key in as_they_are else _camel(key): value for key, value in given.items()}
        if "items" in body:
            body["items"] = [{_camel(key): value for key, value in item.items()} for item in body["items"]]
        return self._send(operation, body | {"scope": self.scope | _checked(arguments.get("scope", {}))})

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (httpx.TimeoutException, TimeoutError) as error:
            raise StillroomError(f"Stillroom at {self.url} did not answer in {self.timeout} s.", "timeout") from error
        except httpx.HTTPError as error:
            raise StillroomError(f"Cannot reach Stillroom at {self.url}. Is `stillroom serve` running?") from error

    @abstractmethod
    def _open(self, **options: Any) -> None: ...

    @abstractmethod
    def _send(self, operation: str, body: Result) -> R: ...

    @abstractmethod
    def _then(self, result: R, step: Callable[[Result], Result]) -> R: ...

    @abstractmethod
    def _text(self, result: R) -> T: ...


def encoded(body: Result) -> str:
    try:
        return json.dumps(body, default=_plain, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise StillroomError(f"The request cannot be written as JSON. {error}", "invalid_input") from error


def result_of(response: httpx.Response) -> Result:
    try:
        reply = response.json()
    except ValueError:
        reply = None
    match reply:
        case dict() if response.is_success:
            return reply
        case {"error": {"code": code, "message": message} as said}:
            error = StillroomError(message, code, said.get("field"))
        case _:
            error = StillroomError(f"{response.url} answered {response.status_code}, not as Stillroom does.")
    wait = response.headers.get("retry-after", "")
    error.status, error.retry_after_seconds = response.status_code, int(wait) if wait.isdigit() else None
    raise error


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.astimezone().isoformat(timespec="milliseconds")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"It holds a {type(value).__name__}.")


def _camel(name: str) -> str:
    return re.sub(r"_([a-z]?)", lambda match: match[1].upper(), name)


def _checked(scope: Mapping[str, Any]) -> dict[str, Any]:
    """A misspelt part would be ignored, and None would lift the default. Either would widen the call."""
    for part in scope.keys() - Scope.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {part!r}")
    return {part: value for part, value in scope.items() if value is not None}
