"""Drives Loop Memory's own client against the server at argv[1], and prints each reply's shape as JSON.

It passes against Loop Memory's server too, but for the steps that `--stillroom` adds.
"""

import json
import sys
import time
from typing import Any

from loop_memory.sdk import MemoryClient, MemoryClientError

client = MemoryClient.http(sys.argv[1], agent_id="scout", user_id="ada")
is_stillroom = "--stillroom" in sys.argv
shapes: dict[str, set[str]] = {}
send = client._request


def note_shape(route: str, path: str, value: Any) -> None:
    if isinstance(value, dict):
        for key, inner in value.items():
            note_shape(route, f"{path}.{key}", inner)
    elif isinstance(value, list) and value:
        for inner in value:
            note_shape(route, f"{path}[]", inner)
    else:
        kind = "number" if type(value) in (int, float) else type(value).__name__
        shapes.setdefault(route, set()).add(f"{path}: {kind}")


def send_and_note(method: str, path: str, body: dict | None = None) -> dict:
    reply = send(method, path, body)
    steps = ["{id}" if len(step) == 32 else step for step in path.split("?")[0].split("/")]
    note_shape(f"{method} {'/'.join(steps)}", "", reply)
    return reply


def recalled(query: str, **options: Any) -> list[str]:
    return [hit.id for hit in client.recall(query, **options).memories]


def listed() -> list[str]:
    return [memory.id for memory in client.list()]


client._request = send_and_note

# Remember, and update in place.
first = client.remember("Billing runs on Postgres 15", kind="decision", tags=["db"], external_id="db", session_id="s1")
again = client.remember("Billing runs on Postgres 16", importance=0.9, tags=["Storage"], external_id="db")
assert len(first.id) == 32 and abs(first.created_at - time.time()) < 60
assert (again.id, again.kind, again.created_at) == (first.id, "decision", first.created_at)
assert (again.text, again.importance, again.tags) == ("Billing runs on Postgres 16", 0.9, ["Storage"])
other = client.remember("Reporting runs on Postgres 12", user_id="grace", external_id="db")
assert other.id != first.id and listed() == [first.id]

# Recall, with and without an identity.
assert {first.id, other.id} <= set(recalled("Postgres"))
assert recalled("Postgres", agent_id="scout", user_id="ada") == [first.id]
client.remember("The office is in Lisbon", subject_key="office")
moved = client.remember("The office is in Porto", subject_key="office")
assert recalled("office", latest_only=True)[0] == moved.id
assert all("Lisbon" not in hit.text for hit in client.recall("office", latest_only=True).memories)

# Feedback and forget.
assert client.feedback(memory_id=first.id, value="up")
assert client.feedback(external_id="db", value="down", reason="too vague")
assert client.forget(external_id="db", user_id="grace") == 1
assert other.id not in recalled("Postgres")
try:
    client.forget(external_id="db", user_id="grace")
    raise AssertionError("a second forget found something")
except MemoryClientError as error:
    assert "404" in str(error)
if is_stillroom:
    assert client.forget(memory_id=moved.id) == 1 and moved.id not in listed()

# The graph.
assert client.rebuild_graph() >= 0
edge = client.remember_edge("Billing", "Postgres", kind="depends_on", weight=2, evidence_id=first.id)
assert (edge.src, edge.dst, edge.kind, edge.weight) == ("Billing", "Postgres", "depends_on", 1.5)
around = client.subgraph("Billing")
assert {"Billing", "Postgres"} <= {node["name"] for node in around.nodes}
kinds = [one.kind for one in around.edges if (one.src, one.dst) == ("Billing", "Postgres")]
assert "depends_on" in kinds if is_stillroom else kinds
assert client.recall("Postgres").entities

# Sleep suggests, and then applies.
identity = {"agent_id": "scout", "user_id": "ada"}
stale, _, _ = client.remember_batch(
    [
        {"text": "The car park was repainted", "importance": 0.05, "created_at": time.time() - 400 * 86400, **identity},
        {"text": "Releases go out every Tuesday morning", "importance": 0.8, **identity},
        {"text": "Releases go out every Tuesday morning here", "importance": 0.4, **identity},
    ]
)
client._request("POST", "/api/v1/dream", {})
report = client.cognitive_sleep()
assert not report.applied and report.counts["stale"] == 1 and report.counts["merge"] >= 1, report
assert stale.id in listed()
assert client.cognitive_sleep(apply=True).applied and stale.id not in listed()
if is_stillroom:
    assert len([memory for memory in client.list() if "Tuesday" in memory.text]) == 1

# The audit trail, and a revert.
rows = client._request("GET", "/api/v1/cognitive/audit?action=applied")["rows"]
assert client.revert_audit(next(row["id"] for row in rows if row["target_id"] == stale.id))
assert len(client.audit(action="reverted")) == 1
assert (stale.id in listed()) == is_stillroom

print(json.dumps({route: sorted(fields) for route, fields in shapes.items()}))
