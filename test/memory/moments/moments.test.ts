import { rmSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { freshSetting } from "../../../bench/support/histories.js";
import { queryFor } from "../../../memory/moments/need.js";
import { lookUp } from "../../../memory/moments/prompt.js";
import { runsCommand } from "../../../memory/moments/triggers.js";
import { makeMemory, token } from "../views/support.js";

const CAUSE =
  "The night firing starts early because the controller keeps its clock on UTC, so convert local times first.";
const QUESTION = "why does the night firing start early?";

function memory(config: object = {}) {
  const m = makeMemory({ schedule: { digest: false }, ...config });
  const told = async (event: string, input: object = {}): Promise<string> =>
    (await m.ask("moment", { event, project: "kiln", sessionId: "now", ...input })).text;
  const lesson = (name: string, fields: object, text: string) =>
    m.note(name, { id: `m-${name}`, project: "kiln", created: "2026-02-01", ...fields }, text);
  return { ...m, told, lesson };
}

describe("at the start", () => {
  it("gives the rules, a hand-over and the lessons' titles in 4,000 characters, and a subagent the rules alone", async () => {
    const m = memory();
    for (let nth = 0; nth < 60; nth++)
      m.lesson(`r${nth}`, { kind: "instruction" }, `Always check valve ${nth} before lighting the burner.`);
    m.lesson(
      "often",
      { kind: "instruction", sessions: 5, created: "2026-01-01" },
      "Never open the door while it is hot.",
    );
    m.lesson("clock", { kind: "fix" }, CAUSE);
    m.session([
      "JSON",
      { section: "result", speaker: "tool", text: "Retries are in." },
      { section: "next", speaker: "tool", text: "To do: test the backoff" },
    ]);
    const text = await m.told("session-start");
    expect(text.length).toBeLessThanOrEqual(4000);
    expect(text).toMatch(
      /Never open the door.*Last session.*Result: Retries are in.*Next: To do.*Main lessons.*night firing/s,
    );
    expect(text).not.toContain("JSON");
    expect(await m.told("subagent-start")).toMatch(/^(?!.*Last session).*Never open the door/s);
  });

  it("keeps a folder's rule from an agent that works in another folder", async () => {
    const m = memory();
    m.home.write("repo/.git/HEAD", "");
    const [api, web] = ["api", "web"].map((name) => dirname(m.home.write(`repo/${name}/main.py`, "")));
    m.lesson("pytest", { kind: "instruction", folder: "api" }, "In `api/`: always test with pytest.");
    const gets = async (cwd: string) => (await m.told("session-start", { cwd })).includes("pytest");
    expect([await gets(api), await gets(dirname(api)), await gets(web)]).toEqual([true, true, false]);
  });
});

describe("at a prompt", () => {
  it.each([
    "commit this",
    "yeah, do the second one",
    "/compact",
    "ok go ahead and push",
    "<task-notification>kiln firing done</task-notification>",
    "Read HEARTBEAT.md for kiln firing tasks",
  ])("%s asks for nothing", (prompt) => expect(queryFor(prompt)).toBeUndefined());

  it("gives the answer and not the old question, once, and again after compaction", async () => {
    const m = memory();
    m.session([QUESTION, { speaker: "agent", text: CAUSE }]);
    m.session(["order more clay"]);
    const text = await m.told("prompt", { prompt: QUESTION });
    expect(text).toContain(`The agent said: ${CAUSE}`);
    expect(text).not.toContain(QUESTION);
    expect(await m.told("prompt", { prompt: QUESTION })).toBe("");
    await m.told("session-start", { source: "compact" });
    expect(await m.told("prompt", { prompt: QUESTION })).toBe(text);
    const [citation] = /#\w{6}:\d+/.exec(text) ?? [];
    expect((await m.ask("get", { file: citation })).text).toContain(CAUSE);
  });

  it("puts a lesson before the talk that a model drew it from", async () => {
    const m = memory();
    const talk = "So the night firing does start early: the controller is on UTC, and never on our own clock.";
    m.session([QUESTION, { speaker: "agent", text: talk }]);
    m.lesson("clock", { source: "stillroom-promote", turn: 2 }, `# The controller keeps UTC\n\n${CAUSE}`);
    await m.indexes.refresh();
    const [{ key }] = m.indexes.metadata.list({ tiers: ["session"] });
    const chanceOfTalk = async () => {
      const { lines } = await lookUp(freshSetting(m.indexes, "kiln"), QUESTION);
      return lines.find(({ kind }) => kind === "agent").chance;
    };
    const unread = await chanceOfTalk();
    await m.journal("read", key, { through: 2, tokens: 0 });
    await m.indexes.refresh();
    expect(await chanceOfTalk()).toBeLessThan(unread / 2);
    expect(await m.told("prompt", { prompt: QUESTION })).toMatch(/first\.\n- The night firing starts early/);
  });

  it("is silent on another subject, in another project, and about an order that was only carried out", async () => {
    const m = memory();
    const order = "make the glaze chart bigger and move the legend left";
    m.lesson("clock", {}, CAUSE);
    m.session([
      order,
      {
        speaker: "agent",
        text: "Done. The glaze chart is bigger, and its legend is on the left, so it does not overlap.",
      },
    ]);
    expect(await m.told("prompt", { prompt: "write a haiku about the night sky in autumn" })).toBe("");
    expect(await m.told("prompt", { prompt: QUESTION, project: "shop" })).toBe("");
    expect(await m.told("prompt", { prompt: order })).toBe("");
  });

  it("stays within 1,200 characters, and brings what the person said later", async () => {
    const m = memory();
    m.lesson("port", {}, "The staging database listens on port 5432.");
    for (let nth = 0; nth < 9; nth++)
      m.lesson(`n${nth}`, {}, `Staging database remark ${nth}: ${`word${nth} `.repeat(50)}`);
    m.session(["staging db moved to port 6543 btw"]);
    const text = await m.told("prompt", { prompt: "which port does the staging database listen on?" });
    expect(text).toMatch(/5432.*\n {2}Later, on 2026-02-02, the user said: .*6543/);
    expect(text.length).toBeLessThanOrEqual(1200);
  });

  it.each([true, false])("quotes a vault only if it may be injected: %s", async (inject) => {
    const m = memory({ collections: { vault: { path: "~/vault", inject } } });
    m.home.write("vault/clock.md", CAUSE);
    expect((await m.told("prompt", { prompt: QUESTION })).includes("UTC")).toBe(inject);
  });
});

describe("around a tool", () => {
  const failed = (text: string) => ["fire the kiln", { speaker: "tool" as const, text }];
  const REFUSED =
    "`kiln fire 2>&1` failed with `error: option needed, or unknown command`. Then this worked: `kiln fire --now`.";

  it("warns once of a command that several sessions had refused, with the form that worked", async () => {
    const m = memory();
    const before = (command: string, more = {}) => m.told("before-tool", { command, sessionId: undefined, ...more });
    m.session(failed(REFUSED));
    expect(await before("kiln fire")).toBe("");
    const latest = m.session(failed(REFUSED));
    expect(await before("cd shed && kiln fire | tail", { sessionId: "now" })).toMatch(
      /In 2 recent sessions, `kiln fire` failed with .* Then this worked: `kiln fire --now`/,
    );
    expect(
      await m.told("after-failure", { error: "error: option needed, or unknown command", sessionId: "other" }),
    ).toContain("--now");
    expect([
      await before("kiln fire", { sessionId: "now" }),
      await before("kiln fire --now"),
      await before("kiln cool"),
      await before("kiln fire", { project: "shop" }),
    ]).toEqual(["", "", "", ""]);
    await m.ask("forget", { id: latest });
    expect(await before("kiln fire")).toBe("");
  });

  it.each([
    "`kiln fire` failed with `3 tests failed`. Then this worked: `kiln fire --only one`.",
    "`kiln fire` failed with `kiln: command not found`. After running `make install`, it worked.",
    "`kiln fire` failed with `unknown command`.",
  ])("says nothing of a failure that may not come again, or had no cure: %s", async (line) => {
    const m = memory();
    for (const _ of [1, 2, 3]) m.session(failed(line));
    expect(await m.told("before-tool", { command: "kiln fire" })).toBe("");
  });

  it.each([
    ["before-tool", { files: ["/src/kiln/lib/timer.ts"] }, { files: ["/src/kiln/lib/old-timer.ts"] }],
    ["before-tool", { command: "cd web && CI=1 make -j2 fire" }, { command: 'echo "make fire"' }],
    ["after-failure", { error: "Error:  CLOCK skew of 2h" }, { error: "no such file", command: "make fire" }],
  ])("%s %j gives its lesson once", async (event, matching, other) => {
    const m = memory();
    m.lesson("clock", { files: ["lib/timer.ts"], commands: ["make fire"], errors: ["clock skew of"] }, CAUSE);
    expect(await m.told(event, other)).toBe("");
    expect(await m.told(event, matching)).toContain(CAUSE);
    expect(await m.told(event, matching)).toBe("");
  });

  it("knows a remembered note by the file and the command that it names", async () => {
    const m = memory();
    await m.ask("remember", { text: "src/gen/api.ts is generated. Run `make client` to change it.", project: "kiln" });
    expect(await m.told("before-tool", { files: ["/x/src/gen/api.ts"] })).toContain("generated");
    expect(await m.told("before-tool", { command: "make client", sessionId: "other" })).toContain("generated");
  });

  it("does not take a commit message for a command", () => {
    expect(runsCommand("git commit -F - <<'EOF'\nmake fire\nEOF")("make fire")).toBe(false);
  });

  it("says which of a lesson's files are gone or changed, and nothing where the folder is missing", async () => {
    const m = memory();
    m.lesson("clock", { files: ["lib/old.ts", "lib/same.ts", "lib/timer.ts"], commands: ["make fire"] }, CAUSE);
    const same = m.home.write("kiln/lib/same.ts", "");
    utimesSync(same, new Date("2026-01-01"), new Date("2026-01-01"));
    m.home.write("kiln/lib/timer.ts", "");
    const cwd = join(m.home.path, "kiln");
    const told = () => m.told("before-tool", { command: "make fire", cwd, sessionId: undefined });
    expect(await told()).toMatch(/Gone from the working tree since: lib\/old.ts.\n {2}Changed since: lib\/timer.ts.\n/);
    rmSync(cwd, { recursive: true });
    expect(await told()).toMatch(/first\. \[m-clock, 2026-02-01\]\n<\//);
  });
});

describe("a trial", () => {
  it("adds to a prompt just what a hook would, once the session's start has given the rules", async () => {
    const m = memory();
    m.lesson("clock", { kind: "instruction" }, CAUSE);
    const trial = { prompt: QUESTION, sessionId: undefined };
    expect(await m.told("prompt", trial)).toContain(CAUSE);
    expect(await m.told("prompt", { ...trial, afterStart: true })).toBe("");
    await m.told("session-start");
    expect(await m.told("prompt", { prompt: QUESTION })).toBe("");
  });
});

it.each([
  ["decision", false],
  ["fix", true],
])("a %s that quotes the very words of the prompt is served: %s", async (kind, isServed) => {
  const m = memory();
  const said = "the night firing must start on the controller clock";
  m.lesson(
    "clock",
    { kind, source: "stillroom-promote", turn: 1 },
    `# UTC\n\n${CAUSE}\n\n> ${said} ([2026-02-01](s1.md))`,
  );
  expect((await m.told("prompt", { prompt: said })).includes(CAUSE)).toBe(isServed);
  expect(await m.told("prompt", { prompt: QUESTION, sessionId: "other" })).toContain(CAUSE);
});

describe("recalled", () => {
  it("follows a project that was renamed since", async () => {
    const m = memory();
    m.lesson("clock", { kind: "fix" }, CAUSE);
    await m.told("session-start");
    await m.ask("renameProject", { from: "kiln", to: "oven" });
    expect((await m.ask("recalled", { project: "oven" })).sessions).toMatchObject([{ project: "oven" }]);
  });

  it("counts a session that had only a lesson's title apart from one that had its words", async () => {
    const m = memory();
    m.lesson("clock", { kind: "fix", commands: ["make fire"] }, CAUSE);
    for (const sessionId of ["one", "two", "three"]) await m.told("session-start", { sessionId });
    await m.told("before-tool", { sessionId: "two", command: "make fire" });
    const { timesServed, timesNamed } = await m.ask("recalled", { counts: true });
    expect([timesServed, timesNamed]).toEqual([{ "m-clock": 1 }, { "m-clock": 2 }]);
  });

  it("shows what a session was given and why, less what was forgotten since, and only within the caller's scope", async () => {
    const m = memory();
    m.lesson("clock", { commands: ["make fire"] }, CAUSE);
    m.lesson("door", { kind: "instruction" }, "Never open the door while it is hot.");
    await m.told("session-start");
    await m.told("before-tool", { command: "make fire" });
    const { sessions, timesServed } = await m.ask("recalled", { counts: true });
    expect(sessions[0].moments[1]).toMatchObject({
      event: "before-tool",
      items: [{ text: CAUSE, why: "names the command" }],
    });
    expect(timesServed).toEqual({ "m-door": 1, "m-clock": 1 });
    expect((await m.home.cli("recalled", "now")).stdout).toMatch(
      /At the start.*door.*Before an edit or a command.*UTC/s,
    );
    expect((await m.as(token({ project: "shop" }))("recalled")).sessions).toEqual([]);
    await m.ask("forget", { id: "m-clock" });
    expect(JSON.stringify(await m.ask("recalled"))).not.toContain("UTC");
  });
});
