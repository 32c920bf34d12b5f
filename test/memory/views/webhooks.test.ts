import { createHmac } from "node:crypto";
import { describe, expect, it, vi } from "vitest";
import { catchUp, subscriptionOf } from "../../../memory/webhooks/subscription.js";
import { keepWebhooks } from "../../../services/keepers/webhooks.js";
import { mockServer } from "../../support/mock-server.js";
import { makeMemory, pluck } from "./support.js";

async function hooked(statuses: number[] = [], config: object = {}) {
  const server = await mockServer((_, response) =>
    response.writeHead(statuses.shift() ?? 204, { location: "/moved" }).end(),
  );
  const m = makeMemory({ webhooks: [{ url: `${server.origin}/hook`, secretEnv: "HOOK_SECRET", ...config }] });
  const settings = { ...m.indexes.settings, env: { HOOK_SECRET: "sesame" } };
  const subscription = { ...subscriptionOf(settings, settings.webhooks[0]), retryPausesMs: [1, 1] };
  const missed: string[] = [];
  const send = () =>
    catchUp(m.indexes, subscription, {
      signal: new AbortController().signal,
      onGiveUp: ({ note }, reason) => missed.push(`${note}: ${reason}`),
    });
  await m.journal("forget", "from before");
  await send();
  return {
    m,
    send,
    missed,
    settings,
    requests: server.requests,
    notes: () => pluck(pluck(server.requests, "body"), "note"),
  };
}

describe("a webhook", () => {
  it("gets each new entry once, signed and with no note text, also across a rebuild", async () => {
    const { m, send, requests } = await hooked();
    const { id } = await m.ask("relate", { from: "Shop", to: "Redis" });
    await send();
    await m.indexes.refresh(undefined, { rebuild: true });
    await send();
    expect(requests).toMatchObject([{ body: { event: "write", note: id, data: { before: null } } }]);
    const [{ headers, body }] = requests;
    const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${JSON.stringify(body)}`;
    expect(headers["webhook-signature"]).toBe(`v1,${createHmac("sha256", "sesame").update(signed).digest("base64")}`);
    expect(JSON.stringify(body)).not.toMatch(/redis/i);
  });

  it("is retried within bounds, is never redirected, and then goes on", async () => {
    const { m, send, missed, notes, requests } = await hooked([500, 200, 503, 429, 500, 307, 200]);
    for (const note of ["a", "b", "c", "d"]) await m.journal("forget", note);
    await send();
    expect(notes()).toEqual(["a", "a", "b", "b", "b", "c", "d"]);
    expect(missed).toEqual(["b: it answered 500", "c: it answered 307"]);
    expect(pluck(requests, "path")).not.toContain("/moved");
  });

  it("waits for its secret, and then hears only its own events and scope", async () => {
    const { m, notes, settings } = await hooked([], { events: ["forget"], scope: { user: "ana" } });
    await m.journal("feedback", "a", { scope: { user: "ana" } });
    await m.journal("forget", "b", { scope: { user: "bob" } });
    await m.journal("forget", "c", { scope: { user: "ana" } });
    const stopping = new AbortController();
    const log = { info: vi.fn(), warn: vi.fn(), error: vi.fn() };
    const keeping = keepWebhooks(m.indexes, { signal: stopping.signal, log });
    await vi.waitFor(() => expect(String(log.error.mock.calls[0])).toContain("Set HOOK_SECRET"), 10_000);
    m.indexes.reopen(settings);
    await vi.waitFor(() => expect(notes()).toEqual(["c"]), 10_000);
    stopping.abort();
    await keeping;
  }, 30_000);
});
