import { z } from "zod";
import { type Condition, facet, scopePart } from "../indexers/filter.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { StillroomError } from "../notes/errors.js";
import { withLock } from "../notes/lock.js";
import { textOf } from "../notes/note.js";
import { currentName } from "../notes/project-names.js";
import { loadRedactor, type Redactor } from "../notes/redact/redact.js";
import { quietRun } from "../notes/run.js";
import { ownerKey } from "../notes/scope.js";
import type { Settings } from "../notes/settings/load.js";
import { type Digest, digestId, MARKS, REPLIES, SECTIONS, SPEAKERS } from "../promoters/digest/format.js";
import { openLedger } from "../promoters/digest/ledger.js";
import { type Stored, storeInFolder } from "../promoters/digest/store.js";
import { notesIn } from "./lookup.js";
import { defineOperation, type Session } from "./operation.js";

// These three become parts of a file's path, so each is one segment that cannot be hidden or lead elsewhere.
export const projectName = z
  .string()
  .regex(/^(?!node_modules$)[\p{L}\p{M}\p{N}_][\p{L}\p{M}\p{N}._-]{0,79}$/u, "give a plain name, with no slash");
const identifier = z.string().regex(/^[a-z0-9][a-z0-9_-]{0,79}$/, "use lower-case letters, digits, - and _");
const instant = z.iso.datetime();

const projectKey = z.string().regex(/^[0-9a-f]{16}$/);
const path = z.string().max(4096);

const digestSchema = z.object({
  title: z.string().max(1024).describe("What the session was about."),
  source: identifier.describe("The agent that wrote the transcript, such as `claude-code`."),
  sessionId: identifier.describe("That agent's id for the session."),
  project: projectName.optional().describe("That machine's name for the project."),
  projectKey: projectKey.optional().describe("A hash of the origin remote, which is the same in every clone."),
  branch: z.string().max(1024).optional().describe("The git branch that it worked on."),
  cwd: path.optional().describe("Where the agent was started."),
  folder: path.optional().describe("That folder within its repository, unless it is the top."),
  unattended: z.boolean().optional().describe("A script, a timer or another agent wrote the prompts."),
  created: instant.describe("The time of the first turn."),
  ended: instant.describe("The time of the last turn."),
  expires: z.union([z.iso.date(), z.literal("never")]).describe("The day that the digest expires, or `never`."),
  transcript: path.describe("The transcript's path on that machine."),
  statements: z.array(
    z.object({
      section: z.enum(SECTIONS).describe("The part of the digest that the line is in."),
      speaker: z.enum(SPEAKERS).describe("Only `user` is the person's own word."),
      text: z.string().describe("One paragraph of a turn."),
      mark: z
        .enum(MARKS)
        .optional()
        .describe("It followed an interruption, answered a question, or passes on a command that was never run."),
      about: z.string().optional().describe("What was interrupted, the question, or that command."),
      reply: z
        .enum(REPLIES)
        .optional()
        .describe("The agent said it between tool calls, to close its turn, or to close one in which it edited files."),
      turn: z.int().min(0).describe("Its line in the transcript."),
      subagent: path.optional().describe("The subagent's transcript, if the turn is in one."),
      day: z.iso.date().describe("The local day of the turn."),
    }),
  ),
});

export const nameProject = defineOperation({
  summary: "What this memory calls a repository that another machine has a clone of.",
  access: "read",
  input: z.object({
    name: projectName.describe("What that machine calls it."),
    key: projectKey.describe("A hash of its origin remote, as in a digest's `project_key`."),
  }),
  output: z.object({ project: z.string() }),
  run: (session, { name, key }) => ({ project: nameFor(session, name, key) }),
});

export const receiveDigest = defineOperation({
  summary: "Take a session's digest from another machine. It replaces any earlier digest of that session.",
  access: "write",
  input: z.object({
    digest: digestSchema,
    machine: z.string().min(1).max(255).describe("Where the transcript stays."),
    project: projectName.optional().describe("This memory's name for the project, if an earlier reply gave it."),
  }),
  output: z.object({ id: z.string(), outcome: z.string(), project: z.string().optional() }),
  async run(session, { digest, machine, project: known }) {
    const { indexes } = session;
    const { settings } = indexes;
    const redactor = await loadRedactor(settings.redact);
    return withLock(settings.paths, "digest-session", async () => {
      const id = digestId(digest);
      const named = known ?? (digest.project && nameFor(session, digest.project, digest.projectKey));
      const project = named && currentName(settings.paths, named);
      checkScope(session, id, project);
      const [stored] = await store(settings, { ...redacted(digest, machine, redactor), project });
      return { id, outcome: stored?.outcome ?? "unchanged", project };
    });
  },
});

/** Digests are the owner's. A token that is held to one project may neither write nor replace another's. */
function checkScope({ indexes, caller: { scope, seesUnscoped } }: Session, id: string, project?: string): void {
  const refuse = (reason: string): never => {
    throw new StillroomError("forbidden", `This token may not send that digest: ${reason}.`);
  };
  if (ownerKey(scope) !== ownerKey({}) || scope.session)
    refuse("digests need a token with no tenant, app, user, agent or session");
  const earlier = indexes.metadata.byKey(id);
  const isWithin = (name?: string): boolean => (scope.project ? name === scope.project : Boolean(name) || seesUnscoped);
  if (!isWithin(project) || (earlier && !isWithin(earlier.scope.project))) refuse("it is outside the token's project");
}

/** Clones share the name that their first digest had. Another repository that wants that name gets a suffix. */
function nameFor(session: Session, theirs: string, key?: string): string {
  const { indexes, caller } = session;
  const name = currentName(indexes.settings.paths, theirs);
  const oldest = (...all: Condition[]): NoteRecord | undefined =>
    notesIn(session, { where: { all } }, { limit: 1, order: "oldest" })[0];
  if (!key) return name;
  const sameKey = oldest(facet("project_key", key))?.scope.project;
  const holder = textOf(oldest(scopePart("project", name), facet("field", "project_key"))?.fields.project_key);
  return sameKey ?? (!holder || holder === key || caller.scope.project ? name : `${name}-${key.slice(0, 6)}`);
}

/** The sender has redacted it, but by its own settings, and a sender can be any program. */
function redacted(digest: Digest, machine: string, redactor: Redactor): Digest {
  const clean = (text: string): string => redactor(text).text;
  // With the machine in front, the path is never taken for one on this disk.
  const there = (path: string): string => clean(`${machine.replace(/[^\w.-]/g, "-")}:${path}`);
  return {
    ...digest,
    title: clean(digest.title),
    branch: digest.branch && clean(digest.branch),
    cwd: digest.cwd && there(digest.cwd),
    folder: digest.folder && clean(digest.folder),
    transcript: there(digest.transcript),
    statements: digest.statements.map((statement) => ({
      ...statement,
      text: clean(statement.text),
      about: statement.about && clean(statement.about),
      subagent: statement.subagent && there(statement.subagent),
    })),
  };
}

async function store(settings: Settings, digest: Digest): Promise<Stored[]> {
  const ledger = await openLedger(settings.paths, false);
  const run = quietRun("digest");
  return storeInFolder(settings, ledger, run)([digest]).finally(ledger.close);
}
