import { describe, expect, it } from "vitest";
import { makeMemory, pluck, token } from "./support.js";

function worked(config: object = { schedule: { digest: false } }) {
  const m = makeMemory(config);
  m.note("core-context", {}, "I run a home lab.");
  m.note("rule", { kind: "instruction", project: "kiln" }, "Always squash commits.");
  m.note("other", { kind: "instruction", project: "shop" }, "Never squash commits.");
  m.session([
    "Add retries to the uploader",
    { text: "No, we use pnpm here.", mark: "correction", about: "npm install" },
    { section: "outcome", speaker: "agent", text: "Retries are in `upload.ts`." },
    { section: "open", speaker: "agent", text: "To do: test the backoff" },
  ]);
  m.session(["What time is it in Porto?"]);
  m.session(["Restock the shelves"], "shop");
  return m;
}

describe("resume", () => {
  it("gives a project's rules, and where its sessions left off", async () => {
    const m = worked();
    const { text, open, sessions, entities } = await m.ask("resume", { project: "kiln" });
    expect(text).toMatch(
      /home lab.*Always squash.*Last session \(claude-code, kiln.*\): s2.*use pnpm here. \(on: npm install\).*test the backoff/s,
    );
    expect(text).not.toMatch(/Never squash|Restock/);
    expect(pluck(sessions, "id")).toEqual(["claude-code-s2", "claude-code-s1"]);
    expect(open).toEqual([{ id: "claude-code-s1", text: "To do: test the backoff" }]);
    expect(pluck(entities, "name")).toContain("upload.ts");
    expect((await m.ask("resume", { project: "kiln", exceptSession: "s2" })).text).not.toContain("s2");
  });

  it("keeps within any budget, and gives up a correction last", async () => {
    const m = worked({});
    for (const maxChars of [1, 40, 150, 300, 450, 600, 900])
      expect((await m.ask("resume", { project: "kiln", maxChars })).text.length).toBeLessThanOrEqual(maxChars);
    const { text } = await worked().ask("resume", { project: "kiln", maxChars: 250 });
    expect(text).toContain("use pnpm here");
    expect(text).not.toContain("backoff");
  });

  it("tells the owner alone that the jobs have stopped", async () => {
    const m = worked({});
    expect((await m.ask("resume", { project: "kiln" })).text).toMatch(/^Stillroom's jobs have never run.*stillroom up/);
    expect((await m.as(token({ project: "kiln" }))("resume")).warning).toBeUndefined();
    await m.home.cli("run", "digest", "--no-embed");
    expect((await m.ask("resume")).warning).toBeUndefined();
  }, 30_000);

  it("hands over a typed rule, however many prompts followed it", async () => {
    const m = makeMemory();
    m.session(["No, always use pnpm here.", "Fix the uploader", "Run the tests", "Commit it", "Open a pull request"]);
    expect((await m.ask("resume")).sessions[0].corrections).toEqual(["No, always use pnpm here."]);
  });

  it("tells the owner of no other user's rules or events", async () => {
    const m = makeMemory({ schedule: { digest: false } });
    for (const kind of ["instruction", "episode"])
      await m.ask("remember", { text: `Ana's ${kind}.`, kind, user: "ana" });
    expect(await m.ask("resume")).toMatchObject({ text: "", rules: [], sessions: [] });
    expect((await m.ask("resume", { user: "ana" })).text).toMatch(/Ana's instruction.*Ana's episode/s);
  });
});
