import { existsSync, readFileSync, rmSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { archive } from "../../../archive/job.js";
import { makeRun } from "../../support/home.js";
import { makeMemory, pluck, token } from "./support.js";

describe("one note", () => {
  it("shows its frontmatter, links and backlinks", async () => {
    const m = makeMemory();
    m.note("dns", { tags: ["network"] }, "It runs on [[atlas]], not [[nowhere]].");
    m.note("atlas", {}, "# Atlas");
    expect(await m.ask("note", { id: "dns" })).toMatchObject({
      frontmatter: { tags: ["network"] },
      links: [{ reference: "atlas", id: "memory/atlas.md" }],
      entities: expect.arrayContaining([{ name: "network", type: "tag" }]),
    });
    expect(pluck((await m.ask("note", { id: "atlas" })).backlinks, "id")).toEqual(["memory/dns.md"]);
  });

  it("has versions to compare and go back to, less any of another scope", async () => {
    const m = makeMemory();
    const ana = m.as(token({ user: "ana" }));
    let path = "";
    for (const [user, text] of [
      ["bob", "Bob's secret."],
      ["ana", "Port 80."],
      ["ana", "Port 443."],
    ]) {
      path = m.note("n", { scope: { user } }, text);
      await archive(m.indexes.settings, makeRun());
    }
    const all = pluck((await m.ask("versions", { id: "n" })).versions, "sha");
    expect(pluck((await ana("versions", { id: "n" })).versions, "sha")).toEqual(all.slice(1));
    expect((await ana("difference", { id: "n" })).diff).toContain("-Port 80.\n+Port 443.");
    expect((await ana("difference", { id: "n", to: all[1] })).diff).not.toContain("Bob");
    await expect(ana("difference", { id: "n", from: all[0] })).rejects.toMatchObject({ code: "not_found" });
    await expect(ana("bringBack", { id: "n", version: all[0] })).rejects.toMatchObject({ code: "not_found" });
    await ana("bringBack", { id: "n", version: all[1].slice(0, 8) });
    expect(readFileSync(path, "utf8")).toContain("Port 80.");
  });

  it("is found in the archive and brought back, within its scope", async () => {
    const m = makeMemory();
    const path = m.note("n", { id: "n", scope: { user: "ana" } }, "The boiler code is on the fridge.");
    await archive(m.indexes.settings, makeRun());
    rmSync(path);
    await archive(m.indexes.settings, makeRun());
    const [ana, bob] = ["ana", "bob"].map((user) => m.as(token({ user })));
    expect((await bob("searchArchived", { query: "boiler" })).hits).toEqual([]);
    await expect(bob("bringBack", { id: "n" })).rejects.toMatchObject({ code: "not_found" });
    expect((await ana("searchArchived", { query: "boiler" })).hits).toMatchObject([{ id: "n", state: "deleted" }]);
    await ana("bringBack", { id: "n" });
    expect(existsSync(path)).toBe(true);
  });
});

describe("a forgotten line", () => {
  /** A session note, one of whose two lines was forgotten along with the memory that says the same. */
  async function withMutedLine() {
    const m = makeMemory();
    const path = m.note("n", { id: "n", tier: "session" }, "The boiler code is on the fridge.\n\nThe gate is green.");
    await archive(m.indexes.settings, makeRun());
    const { id } = await m.ask("remember", { text: "The boiler code is on the fridge." });
    await m.ask("forget", { id });
    const remove = async () => {
      rmSync(path);
      await archive(m.indexes.settings, makeRun());
    };
    return { ...m, id, remove };
  }

  it("is in no difference", async () => {
    const { diff, text } = await (await withMutedLine()).ask("difference", { id: "n" });
    expect(diff + text).not.toContain("boiler");
    expect(text).toContain("The gate is green.");
  });

  it("stays forgotten when its note is brought back, and returns with its memory", async () => {
    const m = await withMutedLine();
    await m.remove();
    await m.ask("bringBack", { id: "n" });
    expect((await m.ask("getMemory", { id: "n" })).text).toBe("The gate is green.");
    await m.ask("bringBack", { id: m.id });
    expect((await m.ask("getMemory", { id: "n" })).text).toContain("boiler");
  });

  it("is not found in the archive", async () => {
    const m = await withMutedLine();
    await m.remove();
    expect((await m.ask("searchArchived", { query: "boiler" })).hits).toEqual([]);
    expect((await m.ask("searchArchived", { query: "boiler gate" })).hits).toMatchObject([
      { text: "The gate is green." },
    ]);
  });
});
