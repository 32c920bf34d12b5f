import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import Database from "better-sqlite3";
import { decompress } from "fzstd";
import { type Home, ROOT } from "../home.js";

// A fixture is what a real agent left of one session, as JSONL: each line is a record, row or text of one of its files.

/** What the person and the scripted model say in the recorded session. */
export const SESSION = {
  ask: "Fix the crème page. Its parcels must go by the night ferry.",
  command: "sh check.sh",
  error: "error: no rule",
  file: "page.txt",
  done: "It builds now.",
};

const SESSION_FILE =
  /^\.(?:claude\/projects|codex\/sessions|gemini\/tmp|pi\/agent\/sessions|cline\/data\/sessions)\/.*(?:\.jsonl?|_root)$|^\.copilot\/.*events\.jsonl$/;
const TABLES: Record<string, string[]> = {
  "opencode.db": ["session", "message", "part"],
  "state.db": ["sessions", "messages"],
  "openclaw-agent.sqlite": ["transcript_events"],
};
const MADE_UP = "/made-up";
const LONGEST_TEXT = 300;
/** These hold the agent's own prompts and tools, and no reader looks at them. */
const DROPPED =
  /^(?:system_prompt|base_instructions|sections|toolsAdded|tools|toolTelemetry|accountingSnapshot|usage|contentBlocks)$/;

const fixturePath = (agent: string) => join(ROOT, "test/promoters/transcripts/fixtures", `${agent}.jsonl`);

export function recordFixture(home: Home, agent: string) {
  const lines = readdirSync(home.path, { recursive: true, encoding: "utf8" })
    .sort()
    .flatMap((file) => linesOf(join(home.path, file), file));
  const trimmed = (key: string, value: any): unknown => {
    if (DROPPED.test(key)) return undefined;
    if (key === "attachment" && !value.type?.startsWith("hook_")) return { type: value.type };
    if (value?.role === "system") return { role: "system" };
    if (typeof value !== "string" || key === "base64" || value.length <= LONGEST_TEXT) return value;
    if (/^\{.*\}$/s.test(value)) return JSON.stringify(JSON.parse(value), trimmed);
    const isOurs = value.includes(SESSION.ask) || value.includes("stillroom-memory");
    return isOurs ? value : `${value.slice(0, 30).trimEnd()}${/\s*<\/[\w-]+>\s*$/.exec(value)?.[0] ?? ""}`;
  };
  const text = lines.map((line) => `${JSON.stringify(line, trimmed)}\n`).join("");
  const unique = new RegExp(relative("/", home.path).replaceAll("/", "[/-]"), "g");
  writeFileSync(
    fixturePath(agent),
    text.replace(unique, MADE_UP.slice(1)).replaceAll(ROOT, "/stillroom").replaceAll(process.execPath, "node"),
  );
}

function linesOf(path: string, file: string): object[] {
  const tables = TABLES[file.split("/").at(-1) ?? ""];
  if (tables) {
    const database = new Database(path, { readonly: true });
    const rows = tables.flatMap((table) =>
      database
        .prepare<[], any>(`SELECT * FROM ${table}`)
        .all()
        .map((row) => ({ file, table, row: withoutBytes(row) })),
    );
    database.close();
    return rows;
  }
  if (!SESSION_FILE.test(file)) return [];
  const text = readFileSync(path, "utf8");
  if (!/\.jsonl?$/.test(file)) return [{ file, text }];
  return (file.endsWith(".json") ? [text] : text.trim().split("\n")).map((json) => ({
    file,
    record: JSON.parse(json),
  }));
}

/** Compressed bytes cannot be rid of paths and prompts, so only those of the model's reply stay compressed. */
function withoutBytes({ event_zstd, ...row }: any) {
  if (!event_zstd) return row;
  const json = Buffer.from(decompress(event_zstd)).toString();
  const isReply = json.includes(SESSION.done) && !json.includes("stillroom-test");
  return isReply ? { ...row, event_zstd: { base64: event_zstd.toString("base64") } } : { ...row, event_json: json };
}

export function readFixture(agent: string): any[] {
  return readFileSync(fixturePath(agent), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** Puts the files and databases that these lines describe in the home. */
export function restore(home: Home, lines: any[]) {
  for (const file of new Set(lines.map((line) => line.file))) {
    const own = lines.filter((line) => line.file === file);
    const texts = own.map(({ text, record }) => text ?? (record ? `${JSON.stringify(record)}\n` : ""));
    const path = home.write(file, texts.join(""));
    if (!own[0].table) continue;
    const database = new Database(path);
    for (const { table, row } of own) {
      const columns = new Set(own.flatMap((line) => (line.table === table ? Object.keys(line.row) : [])));
      database.exec(`CREATE TABLE IF NOT EXISTS ${table} ("${[...columns].join('", "')}")`);
      const values = Object.values(row).map((value: any) =>
        value?.base64 ? Buffer.from(value.base64, "base64") : value,
      );
      database
        .prepare(`INSERT INTO ${table} ("${Object.keys(row).join('", "')}") VALUES (${values.map(() => "?")})`)
        .run(values);
    }
    database.close();
  }
}
