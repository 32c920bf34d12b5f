import logging
import re
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from threading import Thread
from typing import Unpack

from ._base import Base, R, Result, Scope, StillroomError, T
from ._clients import AsyncClient, Client, Pending, PendingText

VARIABLE = re.compile(r"\{([^\W\d][\w.-]*)\}")


def _warn(error: StillroomError, operation: str) -> None:
    logging.getLogger("stillroom").warning("Stillroom's %s failed: %s", operation, error)


class Resilient(Base[R, T]):
    default_timeout = 2.0

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        timeout: float | None = None,
        on_error: Callable[[StillroomError, str], object] = _warn,
        **scope: Unpack[Scope],
    ) -> None:
        """`on_error` is given each failure and the operation's name. By default it logs a warning."""
        super().__init__(url, token=token, timeout=timeout, **scope)
        self._on_error = on_error

    def _instead(self, operation: str, body: Result, error: StillroomError) -> Result:
        """What an agent needs in order to carry on. For a write that is `{}`: nothing may look as if it were stored."""
        self._on_error(error, operation)
        verdict = {"confidence": 0, "notices": [], "degraded": [str(error)]}
        match operation:
            case "recall" | "search":
                return {"hits": [], **verdict}
            case "context":
                return {"text": "", "sources": [], **verdict}
            case "resume":
                return {"text": ""} | {
                    key: [] for key in ("rules", "quoted", "sessions", "open", "memories", "entities")
                }
            case "listMemories":
                return {"memories": [], "total": 0}
            case "before":
                return {"mem": {}, "degraded": [str(error)]}
            case "fill":
                return {"text": _without_memory(body), "omitted": ["_mem"]}
        return {}


class ResilientClient(Resilient[Result, str], Client):
    """A client that never stops an agent. A call that fails or is late is reported, and gives an empty result."""

    def _send(self, operation: str, body: Result) -> Result:
        reply: Future[Result] = Future()

        def send() -> None:
            try:
                reply.set_result(Client._send(self, operation, body))
            except Exception as error:
                reply.set_exception(error)

        # httpx times each read apart, and a name's look-up not at all, so only another thread gives a true deadline.
        Thread(target=send, daemon=True).start()
        try:
            with self._reaching():
                return reply.result(self.timeout)
        except StillroomError as error:
            return self._instead(operation, body, error)


class AsyncResilientClient(Resilient[Pending, PendingText], AsyncClient):
    """`ResilientClient` for asyncio."""

    async def _send(self, operation: str, body: Result) -> Result:
        try:
            return await AsyncClient._send(self, operation, body)
        except StillroomError as error:
            return self._instead(operation, body, error)


def _without_memory(body: Result) -> str:
    """The prompt must still reach the model, so the run's own values are filled in here, and plainly."""
    template, ctx, state = body["template"], body.get("ctx", {}), body.get("state", {})

    def text_at(variable: re.Match[str]) -> str:
        value: object = {**state, **ctx, "_ctx": ctx, "_state": state}
        for key in variable[1].split("."):
            value = value.get(key) if isinstance(value, Mapping) else None
        return "" if value is None else str(value)

    if isinstance(template, str):
        template = re.split(r"\n\s*\n", template)
    sections = template.values() if isinstance(template, Mapping) else template
    whole = [section for section in sections if all(map(text_at, VARIABLE.finditer(section)))]
    return "\n\n".join(VARIABLE.sub(text_at, section).rstrip() for section in whole)
