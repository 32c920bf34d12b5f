import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isMapping, parseJson } from "./json.js";
import { expandPath, type Paths, pathWithin } from "./paths.js";
import { decodeText } from "./text.js";

// The notes that agents keep for themselves. They are indexed, and never written to.

interface KeptNotes {
  path: string;
  pattern?: string;
  ignore?: string[];
  inject?: boolean;
}

/**
 * By collection, beyond Claude Code's usual folders. Subagents' and Codex's notes mix every project and name none in a
 * way that can be filtered by, so they are searched only on request.
 */
export function agentsOwnNotes(paths: Paths): Record<string, KeptNotes> {
  const moved = movedMemory(paths, join(paths.claude, "settings.json"));
  const subagents = join(paths.claude, "agent-memory");
  const codex = join(paths.codex, "memories");
  return {
    ...(moved && pathWithin(paths.notes, moved) === undefined && { "claude-memory": { path: moved, inject: true } }),
    ...(existsSync(subagents) && { "claude-subagents": { path: subagents, inject: false } }),
    // Its raw memories are the drafts of the rest.
    ...(existsSync(codex) && { "codex-memories": { path: codex, ignore: ["raw_memories.md"], inject: false } }),
  };
}

/** The folders in which Claude Code and its subagents keep notes by a project's own settings. */
export function ownNotesInProject(paths: Paths, root: string): string[] {
  const own = join(root, ".claude");
  const moved = ["settings.json", "settings.local.json"].flatMap((file) => movedMemory(paths, join(own, file)) ?? []);
  return [...moved, join(own, "agent-memory"), join(own, "agent-memory-local")].filter((folder) => existsSync(folder));
}

/** Claude Code takes only a path that is absolute or starts with `~/`. */
function movedMemory({ home }: Paths, settingsFile: string): string | undefined {
  try {
    const settings = parseJson(decodeText(readFileSync(settingsFile)));
    const typed = isMapping(settings) ? settings.autoMemoryDirectory : undefined;
    const folder = typeof typed === "string" && /^(?:~\/|\/|[A-Za-z]:[\\/])/.test(typed) && expandPath(home, typed);
    return folder && pathWithin(folder, home) === undefined ? folder : undefined;
  } catch {
    // Another program's settings are no reason for Stillroom not to start.
    return undefined;
  }
}
