import { describe, expect, it } from "vitest";
import { makeMemory, pluck, token } from "./support.js";

describe("the audit trail", () => {
  it("is paged, and reverts an update, a forgetting and a new memory", async () => {
    const m = makeMemory();
    const ana = m.as(token({ user: "ana" }));
    const { id } = await ana("remember", { text: "Tea at four.", externalId: "tea" });
    await m.ask("remember", { text: "Bob's.", user: "bob" });
    await ana("remember", { text: "Tea at five.", externalId: "tea" });
    const first = await ana("audit", { event: "write", limit: 1 });
    const second = await ana("audit", { event: "write", limit: 1, cursor: first.next });
    expect([pluck([...first.entries, ...second.entries], "note"), second.next]).toEqual([[id, id], undefined]);

    expect((await ana("revert", { id: second.entries[0].id })).kept).toMatchObject([
      { reason: "it has changed since" },
    ]);
    await expect(m.as(token({ user: "bob" }))("revert", { id: first.next })).rejects.toMatchObject({
      code: "not_found",
    });
    await ana("revert", { id: first.next });
    await ana("forget", { id });
    await ana("revert", { id: (await ana("audit", { event: "forget" })).entries[0].id });
    expect(await ana("note", { id })).toMatchObject({ text: "Tea at four.", status: "active" });
    expect((await ana("revert", { id: second.entries[0].id })).removed).toHaveLength(1);
    expect((await ana("timeline")).memories).toEqual([]);
  });

  it("reverts only a token's own part of a run", async () => {
    const m = makeMemory();
    m.session(["Always squash commits before merging."]);
    m.session(["Never push to main."], "shop");
    const { id: run } = await m.promote();
    await m.as(token({ project: "shop" }))("revert", { run });
    expect(m.statements()).toEqual(["Always squash commits before merging."]);
    await m.ask("revert", { run });
    expect(m.statements()).toEqual([]);
  });
});
