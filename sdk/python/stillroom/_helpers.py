"""Each helper takes any of the clients. With an async one, its methods are awaited."""

from collections.abc import Mapping, Sequence
from typing import Any, Generic
from uuid import uuid4

from ._base import R, Result, T
from ._operations import Operations

QUERY_CHARS = 2000


class Conversation(Generic[R, T]):
    """One chat: `context` before each reply, and `record` after it. The same `session` takes it up again."""

    def __init__(self, client: Operations[R, T], session: str | None = None) -> None:
        self.session: str = session or client.scope.get("session") or uuid4().hex
        self._client = client.with_scope(session=self.session)

    def context(self, message: str, *, max_tokens: int = 1000) -> T:
        """The standing rules and whatever bears on the message, for a system prompt."""
        return self._client._text(self._client.context(message[:QUERY_CHARS], plain=True, max_tokens=max_tokens))

    def record(self, user: str, assistant: str, *, turn: str | None = None) -> R:
        """Stores a turn as two events. With your own id as `turn`, a retry stores nothing twice."""
        items = [
            {"text": text, "kind": "episode", "metadata": {"role": role}, "external_id": turn and f"{turn}:{role}"}
            for role, text in (("user", user), ("assistant", assistant))
            if text.strip()
        ]
        return self._client.remember_many(items)

    def history(self, limit: int = 20) -> R:
        """The latest `messages`, oldest first, each with its `role` and `content`."""

        def as_messages(listed: Result) -> Result:
            events = reversed(listed["memories"])
            return {"messages": [{"role": e["metadata"].get("role", "user"), "content": e["text"]} for e in events]}

        return self._client._then(
            self._client.list_memories(kinds=["episode"], exact_scope=True, limit=limit), as_messages
        )


class WorkflowRun(Generic[R, T]):
    """One pass through a workflow with declared memory. It only carries the run's values from one call to the next."""

    def __init__(
        self,
        client: Operations[R, T],
        declaration: str | Mapping[str, Any],
        ctx: Mapping[str, Any] | None = None,
        *,
        persona: str | Mapping[str, Any] | None = None,
        run: str | None = None,
        use_model: bool = True,
    ) -> None:
        self.mem: Result = {}
        self.state: Result = {}
        self._client = client
        self._values: Result = {"ctx": ctx, "state": self.state, "persona": persona}
        self._options: Result = {"declaration": declaration, "run": run or uuid4().hex, "use_model": use_model}

    def before(self, step: str) -> R:
        """Queries the nodes that are due before this step."""

        def keep(found: Result) -> Result:
            self.mem.update(found["mem"])
            return found

        return self._client._then(self._client.before(step=step, **self._options, **self._values), keep)

    def fill(self, template: str | Sequence[str] | Mapping[str, str]) -> T:
        """The prompt with its variables filled in."""
        return self._client._text(self._client.fill(template, mem=self.mem, **self._values))

    def after(self, step: str, output: object) -> R:
        """Notes the step's output, and updates the nodes that are due after it."""
        self.state[step] = output
        return self._client.after(step=step, **self._options, **self._values)
