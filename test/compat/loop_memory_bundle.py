"""Sends a bundle from Loop Memory's own store to the server at argv[1], and another back. Both lie in argv[2]."""

import sys
from pathlib import Path

from loop_memory.sdk import MemoryClient
from loop_memory.storage.sqlite_store import MemoryStore

folder = Path(sys.argv[2])
server = MemoryClient.http(sys.argv[1])

first = MemoryStore(str(folder / "first.db"))
MemoryClient.memory(first, agent_id="potter").remember("The wheel needs oil.", external_id="wheel", tags=["shed"])
first.upsert_wiki_page(slug="tools", title="Tools: care", body="Dry every tool.", key_facts=["Rust spreads."], scope="global")
MemoryClient.memory(first).export(str(folder / "theirs"))
loaded = server.import_bundle(str(folder / "theirs"))
assert (loaded.memories_upserted, loaded.pages_upserted) == (1, 1), loaded

assert server.export(str(folder / "ours")).memories == 1
second = MemoryStore(str(folder / "second.db"))
MemoryClient.memory(second).import_bundle(str(folder / "ours"))
[memory] = second.list_memories()
assert (memory.text, memory.agent_id, memory.external_id) == ("The wheel needs oil.", "potter", "wheel"), memory
assert memory.tags == ["shed"], memory
[page] = second.list_wiki_pages()
assert page["slug"] == "tools" and "Tools: care" in page["title"], page
assert "Dry every tool." in page["body"] and "Rust spreads." in page["body"], page
