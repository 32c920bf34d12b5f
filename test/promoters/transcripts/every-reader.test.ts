import { readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { planConnect } from "../../../cli/connect/connect.js";
import { checkReaders } from "../../../memory/health/check-readers.js";
import { AGENT_NAMES } from "../../../notes/agents.js";
import { loadSettings } from "../../../notes/settings/load.js";
import { digest } from "../../../promoters/digest/job.js";
import { ledgerPath } from "../../../promoters/digest/ledger.js";
import { DRIVERS } from "../../support/agents/drivers.js";
import { readFixture, restore, SESSION } from "../../support/agents/fixtures.js";
import { MADE_UP_SESSIONS } from "../../support/agents/made-up-sessions.js";
import { type Home, makeHome, makeRun } from "../../support/home.js";
import { readDigests } from "../../support/transcripts.js";

// One session, as each real program left it while connected. `.ci/every-agent` records them.

const SESSIONS: Record<string, any[]> = {
  ...Object.fromEntries(Object.keys(DRIVERS).map((name) => [name, readFixture(name)])),
  ...MADE_UP_SESSIONS,
};

function homeWith(lines: any[]) {
  const home = makeHome();
  restore(home, lines);
  return home;
}

const run = (home: Home) => digest(home.settings, makeRun());
const warnings = async ({ settings }: Home) =>
  (await checkReaders({ indexes: { settings }, now: new Date(0) } as any)).map(({ message }) => message);

test("every agent has a session here", () => {
  expect(new Set(Object.keys(SESSIONS).map((name) => name.split(",")[0]))).toEqual(new Set(AGENT_NAMES));
});

describe.each(Object.entries(SESSIONS))("%s", (name, lines) => {
  test("gives the dialogue, the failure and its fix, and nothing that the agent or a hook put in", async () => {
    const home = homeWith(lines);
    expect(await run(home)).toMatchObject({ counts: { written: 1 }, problems: [] });
    const [{ source, file, text, of }] = readDigests(home) as [any];
    expect([source, file.split("/")[0]]).toEqual([name.split(",")[0], "shop"]);
    expect(of("user")).toEqual([SESSION.ask]);
    expect(of("agent")).toEqual([SESSION.done]);
    expect(text).toContain("Edited `page.txt`.");
    // Cursor's transcripts have no tool's result.
    if (name !== "cursor, its transcripts")
      expect(text).toContain("`sh check.sh` failed with `error: no rule`. After editing `page.txt`, it worked.");
    expect(text).not.toMatch(/stillroom-memory|never spaces|dock 5439|office VPN|storybook|whole cents|Stated in/);
    expect(await warnings(home)).toEqual([]);
    expect((await run(home)).counts).toMatchObject({ written: 0, updated: 0, unchanged: 1 });
  });

  test("survives any value in the place of another", async () => {
    const damage = fc.asyncProperty(fc.nat(12), fc.jsonValue({ maxDepth: 1 }), async (place, junk) => {
      let seen = 0;
      const swap = (key: string, value: unknown) => (key && ++seen % 13 === place ? junk : value);
      const damaged = (value: unknown) => JSON.parse(JSON.stringify(value, swap));
      const cell = (value: unknown) =>
        typeof value === "string" && /^[{[]/.test(value) ? JSON.stringify(JSON.parse(value), swap) : value;
      const home = homeWith(
        lines.map(({ record, row, ...line }) => ({
          ...line,
          record: record && damaged(record),
          row: row && Object.fromEntries(Object.entries(row).map(([column, value]) => [column, cell(value)])),
        })),
      );
      expect((await run(home)).problems.join()).not.toMatch(/Cannot read|is not (?:a function|iterable)|Invalid time/);
    });
    await fc.assert(damage, { numRuns: 4 });
  });
});

test.each([
  ["gemini", ".gemini", "GEMINI_CLI_HOME", "moved/.gemini", "settings.json"],
  ["copilot", ".copilot", "COPILOT_HOME", "moved", "mcp-config.json"],
  ["cline", ".cline", "CLINE_DIR", "moved", "plugins/stillroom.js"],
  ["pi", ".pi/agent", "PI_CODING_AGENT_DIR", "moved", "extensions/stillroom.js"],
  ["openclaw", ".openclaw", "OPENCLAW_HOME", "moved/.openclaw", "openclaw.json"],
  ["goose", ".local/share/goose", "GOOSE_PATH_ROOT", "moved/data", "../config/config.yaml"],
] as const)("%s is read and connected where its variable moves %s", async (name, usual, variable, moved, settings) => {
  const home = homeWith((SESSIONS[name] ?? []).map((line) => ({ ...line, file: line.file.replace(usual, moved) })));
  const env = { ...home.env, [variable]: join(home.path, "moved") };
  expect((await digest(loadSettings(env), makeRun())).counts.written).toBe(1);
  await (await planConnect(env, name)).apply();
  expect(readFileSync(join(home.path, moved, settings), "utf8")).toContain("main.js");
});

test("Gemini CLI's own way out of a loop is neither the person's words nor the model's", async () => {
  const lines = readFixture("gemini");
  const said = (type: string, text: string) => ({
    file: lines.at(-1).file,
    record: { id: type, type, content: [{ text }] },
  });
  const home = homeWith([
    ...lines,
    said("gemini", "[The previous response was interrupted before it completed.]"),
    said("user", "System: Potential loop detected. Take a step back."),
  ]);
  await run(home);
  expect(readDigests(home)[0]?.text).not.toMatch(/interrupted|loop/);
});

test("status counts the records and versions that a reader does not know, until they are gone", async () => {
  const [first, ...rest] = readFixture("pi");
  const strange = { file: first.file, record: { type: "hologram" } };
  const home = homeWith([{ ...first, record: { ...first.record, version: 9 } }, ...rest, strange, strange]);
  await run(home);
  await run(home);
  expect(await warnings(home)).toEqual([
    "pi wrote what Stillroom does not know, in 1 recent session: hologram (2), version 9 (1). The rest was read.",
  ]);
  expect(readDigests(home)[0]?.of("user")).toEqual([SESSION.ask]);
  restore(home, [first, ...rest]);
  await run(home);
  expect(await warnings(home)).toEqual([]);
});

test("after an upgrade a new agent is read only once it is connected, or settings say yes", async () => {
  const home = makeHome();
  await run(home);
  const ledger = new Database(ledgerPath(home.settings.paths));
  ledger.exec("DELETE FROM ledger WHERE shelf = 'agents'");
  ledger.close();
  restore(home, ["codex", "gemini", "pi", "cline"].flatMap(readFixture));
  const sources = async () => {
    await run(home);
    return readDigests(home)
      .map(({ source }) => source)
      .sort();
  };
  expect(await sources()).toEqual(["codex"]);
  expect((await warnings(home)).join()).toMatch(/Gemini CLI's sessions can now be read.*Cline's.*pi's/);

  await (await planConnect(home.env, "pi")).apply();
  home.configure({ digest: { agents: { gemini: true, cline: false } } });
  expect(await sources()).toEqual(["codex", "gemini", "pi"]);
  expect(await warnings(home)).toEqual([]);
});
