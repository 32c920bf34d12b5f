import { describe, expect, it } from "vitest";
import { makeHome } from "./support/home.js";

const { openStillroom }: typeof import("../index.js") = await import("#dist/index.js");

describe("openStillroom", () => {
  it("remembers, embeds and recalls with no server, and shares its notes with the command line", async () => {
    const home = makeHome();
    const memory = await openStillroom({ home: home.path, scope: { user: "ana" } });
    const { id } = await memory.remember({ text: "Ana is allergic to peanuts" });
    await memory.embed();
    expect((await memory.recall({ query: "which food makes her ill?" })).hits[0]).toMatchObject({ id, user: "ana" });
    await expect(memory.remember({ text: "x", user: "bo" })).rejects.toMatchObject({ code: "forbidden" });
    await memory.close();
    expect((await home.cli("forget", id)).stdout).toBe(`Forgot ${id}.\n`);
    await expect(memory.listMemories()).rejects.toThrow("closed");
  });

  it("sees a new file at the next call when nothing watches", async () => {
    const home = makeHome();
    const memory = await openStillroom({ home: home.path, watch: false });
    home.note("tea.md", "Tea is at four");
    expect((await memory.listMemories()).memories[0]?.text).toBe("Tea is at four");
    await memory.close();
  });
});
