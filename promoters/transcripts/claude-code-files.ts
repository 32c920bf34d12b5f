import { basename, dirname, join } from "node:path";
import type { Paths } from "../../notes/paths.js";
import { claudeCode } from "./claude-code.js";
import type { Search, Transcript } from "./events.js";
import { filesBelow, transcriptIn } from "./files.js";
import { stringOf } from "./json.js";
import { readJsonLines } from "./records.js";

const JSONL = /\.jsonl$/;

export function claudeFolders(paths: Paths): string[] {
  return [...new Set([join(paths.claude, "projects"), join(paths.home, ".config", "claude", "projects")])];
}

/** The sessions below a folder, each with its subagents. A subagent whose parent is gone is a session of its own. */
export async function findClaudeCode(folder: string, search: Search): Promise<Transcript[]> {
  const sessions = new Map<string, Transcript>();
  const subagents: Transcript[] = [];
  for (const path of filesBelow(folder, JSONL, 5, search)) {
    const sessionId = basename(path, ".jsonl");
    const isSubagent = sessionId.startsWith("agent-");
    if (!isSubagent && NESTED.test(path.slice(folder.length))) continue;
    for (const found of transcriptIn(
      path,
      { source: "claude-code", sessionId },
      () => claudeCode(isSubagent),
      search,
    )) {
      if (isSubagent) subagents.push(found);
      else sessions.set(path, found);
    }
  }
  for (const subagent of subagents) {
    const parent = sessions.get((await parentFileOf(subagent.path, search)) ?? "");
    if (parent) {
      parent.subagents.push(subagent);
      parent.stamp += ` ${subagent.stamp}`;
    } else sessions.set(subagent.path, subagent);
  }
  return [...sessions.values()];
}

const NESTED = /^(.*)[/\\]subagents[/\\]/;

/** Newer versions keep subagents below the parent's name. Older ones name the parent only inside the file. */
async function parentFileOf(path: string, search: Search): Promise<string | undefined> {
  const above = NESTED.exec(path)?.[1];
  if (above) return `${above}.jsonl`;
  const sessionId = await search.remember(path, async () => {
    let found = "";
    const events = readJsonLines(path, (record) => {
      found ||= stringOf(record.sessionId);
      return [{ kind: "session" }];
    });
    for await (const _ of events) if (found) break;
    return found.slice(0, 100) || undefined;
  });
  return sessionId && join(dirname(path), `${sessionId}.jsonl`);
}
