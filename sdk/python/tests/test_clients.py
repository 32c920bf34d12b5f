import asyncio
import inspect
import re
import socket
from datetime import UTC, datetime
from typing import Any

import httpx
import pytest

from stillroom import AsyncClient, AsyncResilientClient, Client, ResilientClient, Result, Scope, StillroomError


class Echo(Client):
    def _send(self, operation: str, body: Result) -> Result:
        return {"operation": operation, "fields": {*body, *body["scope"]} - {"scope"}}


def test_every_operation_in_the_openapi_document_has_a_method_that_sends_its_fields(url: str) -> None:
    document = httpx.get(f"{url}/openapi.json", trust_env=False).json()
    posts = {path: methods["post"]["operationId"] for path, methods in document["paths"].items() if "post" in methods}
    names = [name for path, name in posts.items() if path == f"/api/v1/{name}"]
    assert {"remember", "before", "import"} < set(names)
    for name in names:
        snake = re.sub(r"[A-Z]", lambda letter: f"_{letter[0].lower()}", name)
        method = getattr(Echo(url), "import_" if name == "import" else snake)
        parameters = set(inspect.signature(method).parameters)
        given = (parameters - {"scope"}) | (Scope.__optional_keys__ if "scope" in parameters else set())
        fields = set(document["components"]["schemas"][f"{name}Input"].get("properties", {}))
        assert method(**dict.fromkeys(given, ())) == {"operation": name, "fields": fields}


def test_the_verbs_keep_to_the_default_scope(url: str) -> None:
    with Client(f"{url}/api/v1/", app="verbs") as app:
        ada = app.with_scope(user="ada")
        when = datetime(2024, 5, 1, 12, tzinfo=UTC)
        (stored,) = ada.remember_many(
            [{"text": "Ada takes her tea black.", "external_id": "tea", "created_at": when, "metadata": {"a_b": 1}}]
        )["memories"]
        assert (stored["createdAt"], stored["metadata"]) == ("2024-05-01T12:00:00.000Z", {"a_b": 1})
        ada.remember("Bo takes his tea with milk.", user="bo")
        assert [hit["id"] for hit in ada.recall("tea", user=None)["hits"]] == [stored["id"]]
        assert ada.feedback("up", external_id="tea")["feedback"]["up"] == 1
        ada.forget(stored["id"])
        assert [hit["user"] for hit in app.recall("tea")["hits"]] == ["bo"]


def test_the_async_client_writes_side_by_side(url: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("STILLROOM_URL", url)

    async def main() -> list[Result]:
        async with AsyncClient(app="async") as client:
            return await asyncio.gather(*(client.remember("Once.", external_id="one") for _ in range(3)))

    assert sorted(stored["outcome"] for stored in asyncio.run(main())) == ["created", "unchanged", "unchanged"]


def test_a_failure_names_its_cause(url: str) -> None:
    with pytest.raises(StillroomError) as refused:
        Client(url).remember(" ")
    assert (refused.value.code, refused.value.field, refused.value.status) == ("invalid_input", "text", 400)
    with pytest.raises(StillroomError, match="token"):
        Client(url, token="wrong").status()
    with pytest.raises(StillroomError, match="holds a set"):
        Client(url).remember("A set.", metadata={"of": {1}})
    with pytest.raises(StillroomError, match="an address such as"):
        Client("localhost:8492")
    misspelt: Any = {"user_id": "ada"}
    with pytest.raises(TypeError, match="user_id"):
        Client(url).recall("tea", **misspelt)


def test_a_resilient_client_carries_on_without_a_server(caplog: pytest.LogCaptureFixture) -> None:
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        client = ResilientClient(f"http://127.0.0.1:{deaf.getsockname()[1]}")
        assert client.recall("tea")["hits"] == []
        assert client.remember("Tea.") == {}
        template = "Earlier: {_mem.chat_history.history}\n\nNow: {_ctx.said}\n"
        assert client.fill(template, ctx={"said": "Hi {there}"})["text"] == "Now: Hi {there}"
    assert "remember failed: Cannot reach" in caplog.text


def test_a_resilient_client_gives_up_on_a_reply_that_trickles(slow_url: str) -> None:
    codes: list[str] = []
    options: Any = {"timeout": 0.1, "on_error": lambda error, _: codes.append(error.code)}
    assert ResilientClient(slow_url, **options).context("tea")["text"] == ""
    assert asyncio.run(AsyncResilientClient(slow_url, **options).context("tea"))["text"] == ""
    assert codes == ["timeout", "timeout"]
