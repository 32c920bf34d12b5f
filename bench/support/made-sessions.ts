import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DAY_MS } from "../../notes/dates.js";
import { readJsonLines } from "../../notes/json.js";
import { blocksOf, type Json, objectOf, stringOf } from "../../promoters/transcripts/json.js";

const PROJECTS = ".claude/projects";
/** Of a long exchange, a made session keeps the opening and the last reply. */
const OPENING_RECORDS = 9;

/**
 * Writes any number of short sessions into a HOME, each from one exchange of the set's Claude Code sessions. A copy has
 * its own ids and an earlier date, and every line of its talk is marked, so that nothing can skip it as a repeat.
 */
export function makeSessions(set: string, home: string, count: number): void {
  const exchanges = exchangesIn(join(set, "home", PROJECTS));
  for (let nth = 0; nth < count; nth++) {
    const { folder, records } = exchanges[nth % exchanges.length] as Exchange;
    const copy = Math.floor(nth / exchanges.length);
    const sessionId = randomUUID();
    const lines = records.map((record) => `${JSON.stringify(copyOf(record, copy, sessionId))}\n`);
    mkdirSync(join(home, PROJECTS, folder), { recursive: true });
    writeFileSync(join(home, PROJECTS, folder, `${sessionId}.jsonl`), lines.join(""));
  }
}

interface Exchange {
  folder: string;
  records: Json[];
}

const blocksIn = (record: Json): Json[] => blocksOf(objectOf(record.message).content);

function exchangesIn(projects: string): Exchange[] {
  const files = readdirSync(projects, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".jsonl"));
  const exchanges: Exchange[] = [];
  for (const file of files.sort()) {
    for (const record of readJsonLines<Json>(join(projects, file))) {
      const text = stringOf(blocksIn(record)[0]?.text);
      // What starts with a bracket is the agent program's own, and not the person's.
      const isPrompt = record.type === "user" && !record.isMeta && /^[^<[]/.test(text);
      if (isPrompt) exchanges.push({ folder: dirname(file), records: [] });
      if (record.message && record.timestamp) exchanges.at(-1)?.records.push(record);
    }
  }
  return exchanges.map(({ folder, records }) => {
    const lastReply = records
      .slice(OPENING_RECORDS)
      .findLast((one) => one.type === "assistant" && blocksIn(one)[0]?.text);
    return { folder, records: [...records.slice(0, OPENING_RECORDS), ...(lastReply ? [lastReply] : [])] };
  });
}

function copyOf(record: Json, copy: number, sessionId: string): Json {
  const content = blocksIn(record).map((block) =>
    block.type === "text" ? { ...block, text: stringOf(block.text).replace(/^(?!```).+$/gm, `$& v${copy}`) } : block,
  );
  return {
    ...record,
    sessionId,
    uuid: `${record.uuid}-${copy}`,
    parentUuid: record.parentUuid && `${record.parentUuid}-${copy}`,
    timestamp: new Date(Date.parse(stringOf(record.timestamp)) - copy * 30 * DAY_MS).toISOString(),
    message: { ...objectOf(record.message), content },
  };
}
