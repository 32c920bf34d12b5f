import picomatch from "picomatch";
import { addDays, dayOf } from "../../notes/dates.js";
import { enclosingCheckout, realFolder } from "../../notes/git.js";
import { expandPath, pathWithin } from "../../notes/paths.js";
import { isPaused } from "../../notes/pause.js";
import { projectOf } from "../../notes/project.js";
import { currentName, formerNames } from "../../notes/project-names.js";
import { loadRedactor } from "../../notes/redact/redact.js";
import type { Run } from "../../notes/run.js";
import type { Settings } from "../../notes/settings/load.js";
import { sha256, slugify } from "../../notes/text.js";
import type { Transcript } from "../transcripts/events.js";
import { isEmpty, statementsOf } from "./dialogue.js";
import type { Digest } from "./format.js";
import { withoutPauses } from "./paused.js";
import { readSession, type Sessions } from "./session.js";

export interface Made {
  /** The redacted digest, still without its hand-over, or why there is none. */
  result: Digest | "nothing to digest" | "unreadable" | "excluded" | "paused" | "out of scope";
  sessions: Sessions;
}

/** Reads one session and makes its digest. Stores no digest, and nothing in it depends on when it is made. */
export async function makeDigest(
  settings: Settings,
  whole: Transcript,
  run: Run,
  isCopy: (promptId: string) => boolean,
  readAhead?: Sessions,
): Promise<Made> {
  const read = readAhead?.some(({ promptIds }) => promptIds.some(isCopy)) ? undefined : readAhead;
  const transcript = withoutPauses(settings.paths, whole);
  const redactor = await loadRedactor(settings.redact);
  const reading = { redactor, isCopy, signal: run.signal };
  const session = read?.[0] ?? (await readSession(transcript, reading));
  const { cwd, branch, title, unattended, delegated } = session.facts;
  const none = (result: Made["result"]): Made => ({ result, sessions: [session] });
  if (isPaused(settings.paths, { cwd, sessionId: transcript.sessionId })) return none("paused");
  if (session.brokenLines > 0 && session.steps.length === 0 && !cwd) return none("unreadable");
  // Stillroom runs its own model calls in its state folder.
  const isOwn = cwd && pathWithin(realFolder(settings.paths.state), realFolder(cwd)) !== undefined;
  if (isOwn || isEmpty(session)) return none("nothing to digest");

  const project = cwd ? await projectOf(settings.paths, cwd, { ...session.facts, dryRun: run.dryRun }) : undefined;
  if (cwd && project && isExcluded(settings, project.name, [cwd, project.root])) return none("excluded");
  if (run.scope?.project && currentName(settings.paths, run.scope.project) !== project?.name)
    return none("out of scope");

  const subagents = read?.slice(1) ?? [];
  if (!read) for (const subagent of transcript.subagents) subagents.push(await readSession(subagent, reading));
  const times = session.steps.flatMap(({ time }) => time ?? []);
  const created = times[0] ?? new Date(transcript.modifiedMs);
  const ended = times.at(-1) ?? created;
  const { keepDays } = settings.digest;
  const digest: Digest = {
    title: title ?? "",
    source: transcript.source,
    sessionId: safeId(transcript.sessionId),
    project: project?.name,
    projectKey: project?.key,
    branch: branch || undefined,
    cwd: cwd && redactor(cwd).text,
    folder: (cwd && project && redactor(folderWithin(project.root, cwd)).text) || undefined,
    unattended: unattended || delegated,
    created: created.toISOString(),
    ended: ended.toISOString(),
    expires: keepDays ? addDays(dayOf(ended), keepDays) : "never",
    transcript: transcript.path,
    statements: statementsOf(session, subagents, dayOf(created)),
  };
  return { result: digest, sessions: [session, ...subagents] };
}

/** Empty at the top of a project. A linked worktree has a top of its own. */
function folderWithin(root: string, cwd: string): string {
  const folder = realFolder(cwd);
  return pathWithin(enclosingCheckout(folder)?.top ?? root, folder) ?? "";
}

/** An id as it is where it can be part of a file's name; otherwise one that can, and is still its own. */
function safeId(id: string): string {
  return /^[a-z0-9][a-z0-9_-]{0,79}$/.test(id) ? id : `${slugify(id, 40) || "session"}-${sha256(id).slice(0, 8)}`;
}

function isExcluded({ digest, paths }: Settings, name: string, folders: string[]): boolean {
  return digest.exclude.filter(Boolean).some((rule) => {
    if (!/^~|[/\\]/.test(rule)) {
      const names = [name, ...formerNames(paths, name), ...folders.map((folder) => folder.split(/[/\\]/).at(-1) ?? "")];
      return names.some((one) => one !== "" && picomatch.isMatch(one, rule, { nocase: true, dot: true }));
    }
    const place = rule.startsWith("*") ? rule : expandPath(paths.home, rule);
    const isInside = (folder: string): boolean => pathWithin(realFolder(place), realFolder(folder)) !== undefined;
    return folders.some(
      (folder) => isInside(folder) || picomatch.isMatch(folder, [place, `${place}/**`], { dot: true }),
    );
  });
}
