import asyncio

from stillroom import AsyncClient, Client, Conversation, WorkflowRun

DECLARATION = """
name: Python
memory:
  - {id: person, type: persona, query_before: reply, update_after: reply, update_keys: said}
"""
PROMPT = "Known:\n{_mem.person._retrieved_facts}\n\n{_ctx.said}"


def test_a_conversation_keeps_its_own_turns_and_shares_what_lasts(url: str) -> None:
    with Client(url, app="chat") as client:
        client.remember("The ferry leaves at nine.")
        chat = Conversation(client)
        for _ in range(2):
            chat.record("Book the ferry.", "Booked.", turn="1")
        assert Conversation(client, chat.session).history()["messages"] == [
            {"role": "user", "content": "Book the ferry."},
            {"role": "assistant", "content": "Booked."},
        ]
        other = Conversation(client)
        assert other.history()["messages"] == []
        assert "leaves at nine" in other.context("When is the ferry?")
        assert "Book the ferry" not in other.context("When is the ferry?")


def test_an_async_run_finds_what_a_sync_run_stored(url: str) -> None:
    with Client(url, app="flow") as client:
        first = WorkflowRun(client, DECLARATION, {"said": "I live in Oslo."})
        first.before("reply")
        assert first.fill(PROMPT) == "I live in Oslo."
        first.after("reply", "Noted.")

    async def main() -> str:
        async with AsyncClient(url, app="flow") as client:
            second = WorkflowRun(client, DECLARATION, {"said": "Where do I live?"})
            await second.before("reply")
            assert [message["text"] for message in second.mem["chat_history"]["history"]] == [
                "I live in Oslo.",
                "Noted.",
            ]
            return await second.fill(PROMPT)

    assert asyncio.run(main()) == "Known:\n- I live in Oslo.\n\nWhere do I live?"
