"""Has Loop Memory's own store write a small database at argv[1], with the secret at argv[2] in it."""

import json
import sys

from loop_memory.storage.sqlite_store import MemoryStore

store = MemoryStore(sys.argv[1])
database = store.upsert_memory(
    kind="decision",
    text="Billing runs on Postgres 16",
    importance=0.9,
    tags=["db"],
    session_id="s1",
    agent_id="scout",
    user_id="ada",
    external_id="db",
    created_at=1_700_000_000,
)
store.record_signal(database.id, positive=True)
store.upsert_memory(kind="fact", text="The office is in Lisbon", subject_key="office")
store.upsert_memory(kind="fact", text="The office is in Porto", subject_key="office")
store.upsert_memory(kind="fact", text=f"---\nid: not-frontmatter\n---\nThe token is {sys.argv[2]}")
store.upsert_wiki_page(slug="release-days", title="Release days", body="Releases go out on Tuesday.", summary="When we ship")
store.upsert_relation("Billing", "Postgres", kind="uses", weight=0.8, evidence_id=database.id)
store.upsert_relation("Billing", "Lisbon", kind="co_occurs_with")
print(json.dumps({"database": database.id}))
