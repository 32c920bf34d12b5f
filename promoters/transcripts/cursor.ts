import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, parse, relative, sep } from "node:path";
import { actionOf } from "./actions.js";
import type { Happening, Search, Transcript, TranscriptEvent } from "./events.js";
import { filesBelow, fileTranscript } from "./files.js";
import { inside, promptOf } from "./injected.js";
import { blocksOf, type Json, objectOf, stringOf, textsOf, unpacked } from "./json.js";
import { readJsonLines } from "./records.js";
import { unknown } from "./unknown.js";

/** The transcripts that Cursor's CLI and editor write for each project. They have no times, and no tool's result. */
export function findCursor(projects: string, search: Search): Transcript[] {
  const chats = filesBelow(join(dirname(projects), "chats"), /^meta\.json$/, 2, search);
  return filesBelow(projects, /\.jsonl$/, 3, search).flatMap((path) => {
    const [project = "", holder] = relative(projects, path).split(sep);
    if (holder !== "agent-transcripts") return [];
    const sessionId = basename(path, ".jsonl");
    async function* read(): AsyncGenerator<TranscriptEvent> {
      const meta = chats.find((file) => basename(dirname(file)) === sessionId);
      const stated = meta && stringOf(unpacked(readFileSync(meta, "utf8")).cwd);
      // A folder that is gone still names a project, so that the session is not taken for everyone's.
      const root = parse(projects).root;
      yield { kind: "session", cwd: stated || (folderSpelled(project, root) ?? join(root, project)), turn: 1 };
      yield* readJsonLines(path, cursorRecord);
    }
    return fileTranscript(path, { source: "cursor", sessionId }, read, search);
  });
}

/** A project's name is its path with a hyphen for each run of other characters, which only the disk can undo. */
function folderSpelled(name: string, above: string): string | undefined {
  for (const entry of entriesOf(above)) {
    const spelled = entry.replace(/[^A-Za-z0-9]+/g, "-").replace(/^-|-$/g, "");
    if (name === spelled) return join(above, entry);
    const found = name.startsWith(`${spelled}-`) && folderSpelled(name.slice(spelled.length + 1), join(above, entry));
    if (found) return found;
  }
  return undefined;
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

export function cursorRecord({ role, message, type }: Json): Happening[] {
  const { content } = objectOf(message);
  if (role === "user") {
    const text = textsOf(content).join("\n");
    return promptOf([inside(text, "user_query") ?? text.replace(/^<timestamp>.{0,80}<\/timestamp>/, "")]);
  }
  if (role !== "assistant") return type === "turn_ended" ? [] : [unknown(role ?? type)];
  return blocksOf(content).flatMap((block): Happening[] => {
    if (block.type === "text") return [{ kind: "reply", text: stringOf(block.text) }];
    if (block.type !== "tool_use") return [];
    const [callId, name] = ["step", stringOf(block.name)];
    const action = actionOf(name, objectOf(block.input));
    // Nothing says whether a command worked, so it must not be kept as one that did.
    return [
      { kind: "call", callId, action: action.type === "command" ? { type: "other", name } : action },
      { kind: "result", callId, output: "" },
    ];
  });
}
