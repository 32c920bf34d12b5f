import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { readVersion } from "../../archive/versions.js";
import { sha256 } from "../../notes/text.js";
import { makeMemory } from "../support/verbs.js";

const RULE = "From now on, always run the zeppelin linter before committing.";
const OTHER = "Never push to the harbour branch without a review.";

describe("forget", () => {
  it("holds through a rebuild, keeps the bytes, and does not bring back what was superseded", async () => {
    const { call, found, indexes } = makeMemory();
    await call("remember", { text: "Lives in Oslo", subject: "city" });
    const { id, path } = await call("remember", { text: "Lives in Lima", subject: "city" });
    expect((await call("forget", { id })).forgotten).toEqual([id]);
    expect((await call("forget", { id })).forgotten).toEqual([]);
    await indexes.refresh(undefined, { rebuild: true });
    expect(await found("lives")).toEqual([]);
    await expect(call("getMemory", { id })).rejects.toMatchObject({ code: "not_found" });
    expect(String(await readVersion(indexes.settings, sha256(readFileSync(path))))).toContain("Lima");
    await call("revive", { id });
    expect(await found("lives")).toEqual(["Lives in Lima"]);
  });

  it("follows a fact into its digest and its distilled page, where no job finds it again", async () => {
    const { call, found, session, promote, distil, promoted, pages } = makeMemory();
    session([RULE, OTHER]);
    await promote();
    await distil();
    expect(pages()[0]?.text).toContain("zeppelin");
    const [rule, other] = ["zeppelin", "harbour"].map(
      (word) => promoted().find(({ text }) => text.includes(word))?.key,
    );
    await call("forget", { id: rule });
    await promote({ days: 30 });
    await distil({ days: 60 });
    expect(await found("zeppelin")).toEqual([]);
    expect((await call("context", { project: "kiln" })).text).not.toContain("zeppelin");
    expect(await found("harbour")).not.toEqual([]);

    await call("forget", { id: other });
    await call("revive", { id: rule });
    expect(await found("zeppelin", { tiers: ["session"] })).toHaveLength(1);
    expect(await found("harbour")).toEqual([]);
  });

  it("mutes the digest line that asked for a memory, and declines it when it is said again", async () => {
    const { call, found, session, promote, statements, indexes } = makeMemory();
    session([RULE]);
    await indexes.refresh();
    const { id } = await call("remember", {
      text: "Always run the zeppelin linter before committing.",
      project: "kiln",
    });
    await call("forget", { id });
    expect(await found("zeppelin")).toEqual([]);
    session([RULE]);
    await promote();
    expect(statements()).toEqual([]);
  });

  it("takes along what was promoted from an event alone", async () => {
    const { call, found, promote } = makeMemory();
    await call("remember", { text: RULE, kind: "episode", externalId: "turn-1", user: "ana" });
    await promote();
    expect((await call("forget", { externalId: "turn-1", user: "ana" })).forgotten).toHaveLength(2);
    expect(await found("zeppelin")).toEqual([]);
  });

  it("leaves a person's own file as it is, and lets a key be remembered anew", async () => {
    const { call, found, home, indexes } = makeMemory({ collections: { vault: { path: "vault" } } });
    const path = home.write("vault/mine.md", "A zeppelin");
    await indexes.refresh();
    await call("forget", { id: path });
    expect([await found("zeppelin"), readFileSync(path, "utf8")]).toEqual([[], "A zeppelin"]);
    const first = await call("remember", { text: "A balloon", externalId: "k" });
    await call("forget", { externalId: "k" });
    expect((await call("remember", { text: "A balloon", externalId: "k" })).id).not.toBe(first.id);
    expect(await found("balloon")).toHaveLength(1);
  });
});
