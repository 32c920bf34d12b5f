import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Self

import httpx

from ._base import Result, encoded, result_of
from ._operations import Operations

Pending = Coroutine[Any, Any, Result]
PendingText = Coroutine[Any, Any, str]


class Client(Operations[Result, str]):
    """Calls a Stillroom server. A call that fails raises `StillroomError`. Threads may share one."""

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, **options: Any) -> None:
        self._http = httpx.Client(**options)

    def _send(self, operation: str, body: Result) -> Result:
        with self._reaching():
            return result_of(self._http.post(operation, content=encoded(body)))

    def _then(self, result: Result, step: Callable[[Result], Result]) -> Result:
        return step(result)

    def _text(self, result: Result) -> str:
        return str(result["text"])


class AsyncClient(Operations[Pending, PendingText]):
    """`Client` for asyncio: the same methods, each awaited."""

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _open(self, **options: Any) -> None:
        self._http = httpx.AsyncClient(**options)

    async def _send(self, operation: str, body: Result) -> Result:
        with self._reaching():
            async with asyncio.timeout(self.timeout):
                return result_of(await self._http.post(operation, content=encoded(body)))

    async def _then(self, result: Pending, step: Callable[[Result], Result]) -> Result:
        return step(await result)

    async def _text(self, result: Pending) -> str:
        return str((await result)["text"])
