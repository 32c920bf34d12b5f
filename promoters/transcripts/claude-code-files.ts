import { basename, dirname, join } from "node:path";
import { claudeCode } from "./claude-code.js";
import type { Search, Transcript } from "./events.js";
import { filesBelow, transcriptIn } from "./files.js";
import { stringOf } from "./json.js";
import { readJsonLines } from "./records.js";
import { knowing } from "./unknown.js";

const JSONL = /\.jsonl$/;
const TYPES = `user assistant system attachment summary progress queue-operation last-prompt mode permission-mode tag
  ai-title custom-title agent-name agent-color agent-setting pr-link worktree-state bridge-session cost-state atis-latch
  file-history-snapshot file-history-delta attribution-snapshot content-replacement call-started tools-used
  api-request api-request-route api-request-blob api-request-shape`.split(/\s+/);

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
      () => knowing(TYPES, claudeCode(isSubagent)),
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
