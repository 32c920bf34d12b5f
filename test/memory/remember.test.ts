import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { usesRecorded } from "../../memory/feedback.js";
import { expire } from "../../promoters/expire.js";
import { makeRun, snapshot } from "../support/home.js";
import { makeMemory } from "../support/verbs.js";

const edit = (path: string, from: string, to: string) =>
  writeFileSync(path, readFileSync(path, "utf8").replace(from, to));
const inDays = (days: number) => new Date(Date.now() + days * 86_400_000);

describe("remember", () => {
  it("writes a readable note, which is found at once and gives back every field", async () => {
    const { call, found, home } = makeMemory();
    const details = {
      ...{ kind: "decision", tags: ["ops"], importance: 0.9, confidence: 0.7, source: "chat", expires: "2099-01-02" },
      ...{ metadata: { ticket: 42, zip: "0123", ok: true, deep: { list: [1, null] } }, user: "ana", project: "kiln" },
      createdAt: "2026-01-02T03:04:05.678Z",
    };
    const memory = await call("remember", { text: " Deploys go out on Tuesdays. ", ...details });
    expect(memory).toMatchObject({
      ...details,
      text: "Deploys go out on Tuesdays.",
      tier: "working",
      outcome: "created",
    });
    expect(memory.path.startsWith(home.settings.paths.notes)).toBe(true);
    expect(basename(memory.path)).toMatch(/^m-\w{6}\.md$/);
    expect(await found("tuesdays", { metadata: { ticket: 42 } })).toHaveLength(1);
    expect(await found("tuesdays", { metadata: { ticket: "42" } })).toEqual([]);
  });

  it("keeps any text, key, scope and metadata as given, inside its own folder", async () => {
    const { call, home } = makeMemory();
    const odd = fc.constantFrom(
      "../../x",
      "---\nid: x\n---",
      "a: b # c",
      "null",
      "0123",
      " 東京 ",
      "'\"",
      "*a",
      "[[x]]",
      "~",
    );
    const text = fc.oneof(
      odd,
      fc.string({ unit: "grapheme", minLength: 1, maxLength: 12 }).map((one) => one.replace(/[\u2028\u2029]/g, "\n")),
    );
    const key = text.filter((one) => !one.includes("\n"));
    const metadata = fc.dictionary(
      text.filter((one) => one !== "__proto__"),
      fc.oneof(text, fc.integer(), fc.boolean(), fc.array(text)),
    );
    const memories = fc.record({ text: text.filter((one) => one.trim() !== ""), externalId: key, user: key, metadata });
    const property = fc.asyncProperty(memories, async (given) => {
      const memory = await call("remember", given);
      expect(memory).toMatchObject({ ...JSON.parse(JSON.stringify(given)), text: given.text.trim() });
      expect(memory.path.startsWith(join(home.settings.paths.notes, "remembered/"))).toBe(true);
    });
    await fc.assert(property, { seed: 7, numRuns: 40 });
    const broken = await call("remember", { text: "x", user: "ana", metadata: { a: "b\u2028---" } });
    expect(broken).toMatchObject({ text: "x", user: "ana" });
    expect(basename((await call("remember", { text: "東京に住んでいる。".repeat(12) })).path)).toMatch(
      /^東京に住んでいる-/,
    );
  });

  it("masks secrets in every free field, and keeps masked keys apart", async () => {
    const { call, home } = makeMemory();
    const [one, other] = ["a1", "b2"].map((pair) => `ghp_${`${pair}Zq9X`.repeat(6)}`);
    const everywhere = {
      title: one,
      tags: [one],
      entities: [one],
      source: one,
      kind: one,
      subject: one,
      externalId: one,
    };
    const metadata = { [`${one}`]: [{ url: one }], password: "hunter2-Xq91" };
    const memory = await call("remember", { text: `Use ${one}`, ...everywhere, metadata });
    expect(memory.redacted).not.toEqual([]);
    expect((await call("remember", { text: "Another", externalId: other })).id).not.toBe(memory.id);
    expect((await call("getMemory", { externalId: one })).id).toBe(memory.id);
    await expect(call("remember", { text: "x", user: one })).rejects.toMatchObject({ field: "user" });
    expect(JSON.stringify(snapshot(home.path))).not.toMatch(/a1Zq9X|hunter2/i);
  });

  it("is idempotent on an external id within its scope, and updates in place", async () => {
    const { call, found } = makeMemory();
    const request = { text: "Ana lives in Berlin", externalId: "home", user: "ana", tags: ["place"] };
    const tries = await Promise.all([1, 2, 3].map(() => call("remember", request)));
    expect(tries.map(({ outcome }) => outcome)).toEqual(["created", "unchanged", "unchanged"]);
    const { id, path, createdAt } = tries[0];
    const moved = await call("remember", { text: "Ana lives in Porto", externalId: "home", user: "ana" });
    expect(moved).toMatchObject({ id, path, createdAt, tags: ["place"], outcome: "updated" });
    expect(await found("berlin")).toEqual([]);
    expect((await call("remember", { ...request, user: "bo" })).id).not.toBe(id);
  });

  it("lets a hand edit stand, also against a retry", async () => {
    const { call } = makeMemory();
    const request = { text: "The port is 80", externalId: "port" };
    const { id, path } = await call("remember", request);
    edit(path, "is 80", "is 8080");
    expect((await call("getMemory", { id })).text).toBe("The port is 8080");
    expect(await call("remember", request)).toMatchObject({ id, text: "The port is 8080", outcome: "unchanged" });
  });

  it("finds a write that was made but never indexed", async () => {
    const { call, indexes } = makeMemory();
    const refresh = indexes.refresh.bind(indexes);
    const dying = vi
      .spyOn(indexes, "refresh")
      .mockImplementation((paths) => (paths?.length ? Promise.reject(new Error("killed")) : refresh(paths)));
    await expect(call("remember", { text: "Once", externalId: "k" })).rejects.toThrow("killed");
    dying.mockRestore();
    expect((await call("remember", { text: "Once", externalId: "k" })).outcome).toBe("unchanged");
  });

  it("supersedes by id and by subject, across sessions and within a batch, but not across users", async () => {
    const { call, found } = makeMemory();
    const city = (name: string, more = {}) => ({ text: `Lives in ${name}`, subject: "city", ...more });
    const items = [
      city("Oslo", { session: "a" }),
      city("Lima", { session: "b" }),
      city("Lima"),
      city("Rome", { user: "bo" }),
    ];
    const [oslo, lima, again] = (await call("rememberMany", { user: "ana", items })).memories;
    expect(lima.supersedes).toEqual([oslo.id]);
    expect(again.id).toBe(lima.id);
    expect(await call("getMemory", { id: oslo.id })).toMatchObject({ status: "superseded", supersededBy: lima.id });
    await call("remember", { text: "Lives in Kyiv", user: "ana", supersedes: lima.id });
    expect((await found("lives")).sort()).toEqual(["Lives in Kyiv", "Lives in Rome"]);
  });

  it("stores nothing of a batch with a bad item, and names its field", async () => {
    const { call } = makeMemory();
    const faults = [
      [{ text: " " }, "text"],
      [{ text: "x", supersedes: "nothing" }, "supersedes"],
      [{ text: "x", userId: "ana" }, "userId"],
    ];
    for (const [item, field] of faults) {
      await expect(call("rememberMany", { items: [{ text: "Good" }, item] })).rejects.toMatchObject({
        field: `items.1.${field}`,
      });
    }
    await expect(call("rememberMany", { items: Array(501).fill({ text: "x" }) })).rejects.toMatchObject({
      field: "items",
    });
    expect((await call("listMemories")).total).toBe(0);
  });

  it("puts a raw event in the session tier, from which it is promoted", async () => {
    const { call, promote, statements, home } = makeMemory();
    const event = await call("remember", {
      text: "From now on, always run the linter before committing.",
      kind: "episode",
    });
    expect(event.tier).toBe("session");
    expect(event.path.startsWith(home.settings.paths.digests)).toBe(true);
    await promote();
    expect(statements()).toHaveLength(1);
  });

  it("expires by time at once, and by disuse unless it is recalled", async () => {
    const { call, found, indexes } = makeMemory();
    await call("remember", { text: "The door code is blue", expires: inDays(-0.01).toISOString() });
    expect(await found("door code")).toEqual([]);
    expect((await call("listMemories", { status: "expired" })).total).toBe(1);
    const { id, path } = await call("remember", { text: "The kiln fires on Mondays", expiresUnusedDays: 2 });
    await call("recall", { query: "kiln fires Mondays", mode: "keyword" });
    await usesRecorded();
    expect(await call("getMemory", { id })).toMatchObject({ uses: 1, lastUsedAt: expect.any(String) });
    await expire(indexes, makeRun({ now: inDays(3) }));
    expect(existsSync(path)).toBe(false);
  });
});

describe("update, feedback and listing", () => {
  it("corrects text so that the old words find nothing, and keeps what was added by hand", async () => {
    const { call, found } = makeMemory();
    const { id, path, sha } = await call("remember", { text: "Backups run on Fridays", tags: ["ops"] });
    edit(path, "kind:", "# mine\nkind:");
    await expect(call("update", { id, text: "Late", ifSha: sha })).rejects.toMatchObject({ code: "conflict" });
    const memory = await call("update", { id, text: "Backups run on Sundays", pinned: true });
    expect(memory).toMatchObject({ id, text: "Backups run on Sundays", pinned: true, tags: ["ops"] });
    expect(readFileSync(memory.path, "utf8")).toContain("# mine");
    expect(await found("fridays")).toEqual([]);
    expect((await call("context")).text).toContain("Sundays");
  });

  it("moves an event to the working tier, and leaves other people's folders alone", async () => {
    const { call, home, indexes } = makeMemory({ collections: { vault: { path: "vault" } } });
    const event = await call("remember", { text: "Fired the kiln", kind: "episode" });
    const kept = await call("update", { id: event.id, tier: "working" });
    expect(kept.path.startsWith(home.settings.paths.notes) && !existsSync(event.path)).toBe(true);
    home.write("vault/mine.md", "Mine");
    await indexes.refresh();
    await expect(call("update", { id: "vault/mine.md", text: "Yours" })).rejects.toMatchObject({ code: "conflict" });
  });

  it("moves rank with feedback, but not past a far better match", async () => {
    const { call, found } = makeMemory();
    const texts = ["Glaze recipe: ash", "Glaze recipe: tin", "Glaze"];
    const { memories } = await call("rememberMany", { items: texts.map((text) => ({ text })) });
    await call("feedback", { id: memories[0].id, value: "up" });
    expect((await found("glaze recipe"))[0]).toBe(texts[0]);
    for (let count = 0; count < 20; count++) await call("feedback", { id: memories[2].id, value: "up" });
    expect((await found("glaze recipe tin"))[0]).toBe(texts[1]);
  });

  it("leads a context with its own user's rules, and nobody else's", async () => {
    const { call } = makeMemory();
    await call("remember", { text: "Answer in French", kind: "instruction", user: "ana" });
    expect((await call("context", { user: "ana" })).text).toContain("French");
    expect((await call("context")).text).toBe("");
  });

  it("lists by scope, time and page", async () => {
    const { call } = makeMemory();
    const items = [1, 2, 3].map((day) => ({ text: `Day ${day}`, createdAt: `2026-01-0${day}T12:00` }));
    await call("rememberMany", { user: "ana", items: [...items, { text: "Bot", agent: "bot" }] });
    const texts = async (input: object) => (await call("listMemories", input)).memories.map(({ text }: any) => text);
    expect(await texts({ user: "ana", exactScope: true, from: "2026-01-02" })).toEqual(["Day 3", "Day 2"]);
    expect(await texts({ to: "2 Jan 2026", order: "oldest" })).toEqual(["Day 1", "Day 2"]);
    expect(await call("listMemories", { scope: { user: "ana" }, limit: 2, offset: 1 })).toMatchObject({
      total: 4,
      nextOffset: 3,
    });
    expect(await call("list", { user: "bo" })).toEqual([]);
    expect(await texts({ user: "bo", kinds: null })).toEqual([]);
  });
});
