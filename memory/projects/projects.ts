import { existsSync } from "node:fs";
import { z } from "zod";
import { narrowed, seesAll, visibleTo } from "../../access/caller.js";
import { facet } from "../../indexers/filter.js";
import { StillroomError } from "../../notes/errors.js";
import { withLock } from "../../notes/lock.js";
import { textOf } from "../../notes/note.js";
import { projectRoots, reserveName } from "../../notes/project.js";
import { currentName, formerNames, recordRename } from "../../notes/project-names.js";
import { projectName } from "../digests.js";
import { keyInput, scopeInput } from "../inputs.js";
import { defineOperation, type Session } from "../operation.js";
import { knownProjects, projectNamed } from "./find.js";

const projectSchema = z.object({
  name: z.string(),
  notes: z.int().describe("Of every tier, and neither superseded nor forgotten."),
  sessions: z.int(),
  lessons: z.int().describe("Working notes."),
  lastActivity: z.string().optional(),
  folders: z.array(z.string()).describe("Where it was seen on this machine. Only for the owner."),
  formerNames: z.array(z.string()).describe("They still mean this project. Only for the owner."),
});

type Described = z.output<typeof projectSchema>;

export const projects = defineOperation({
  summary: "List the projects, the most recently active first, with how much is remembered of each.",
  access: "read",
  input: scopeInput,
  output: z.object({ projects: z.array(projectSchema) }),
  run(outer, input) {
    const session = narrowed(outer, input);
    const names = session.indexes.metadata.countBy("project", visibleTo(session.caller)).keys();
    const roots = projectRoots(session.indexes.settings.paths);
    const described = [...names].map((name) => describe(session, name, roots));
    return { projects: described.sort((a, b) => (b.lastActivity ?? "").localeCompare(a.lastActivity ?? "")) };
  },
});

export const renameProject = defineOperation({
  summary: "Give a project another name. No note is rewritten, and the old name goes on meaning the project.",
  access: "write",
  input: z.object({
    from: keyInput.describe("Its present name."),
    to: projectName
      .refine((name) => textOf(name) !== undefined, "that name would be read as no project")
      .describe("Its new name."),
  }),
  output: projectSchema,
  run: (session, { from, to }) =>
    change(session, async () => {
      const { paths } = session.indexes.settings;
      const project = existing(session, from, "from");
      const holder = projectNamed(session, to);
      if (holder && holder !== project) {
        const message = `"${to}" already means the project "${holder}". To make the two one, merge them.`;
        throw new StillroomError("conflict", message, { field: "to" });
      }
      if (!holder) await reserveName(paths, to);
      if (project !== to) await recordRename(paths, project, to);
      return to;
    }),
});

export const mergeProjects = defineOperation({
  summary: "Make one project part of another. No note is rewritten, and a token for either then sees both.",
  access: "write",
  input: z.object({
    from: keyInput.describe("The project that becomes part of the other."),
    into: keyInput.describe("The project whose name stays."),
  }),
  output: projectSchema,
  run: (session, { from, into }) =>
    change(session, async () => {
      const [source, target] = [existing(session, from, "from"), existing(session, into, "into")];
      if (source !== target) await recordRename(session.indexes.settings.paths, source, target);
      return target;
    }),
});

/** A name holds for every tenant and token, so only the owner may change it. `record` gives the resulting name. */
async function change(session: Session, record: () => Promise<string>): Promise<Described> {
  if (!seesAll(session.caller)) throw new StillroomError("forbidden", "Only the owner may rename or merge projects.");
  const { paths } = session.indexes.settings;
  const name = await withLock(paths, "project-names", record);
  await session.indexes.refresh();
  return describe(session, currentName(paths, name), projectRoots(paths));
}

function existing(session: Session, given: string, field: string): string {
  const name = projectNamed(session, given);
  if (name) return name;
  const known = knownProjects(session).join(", ") || "none";
  throw new StillroomError("not_found", `There is no project "${given}". Known: ${known}.`, { field });
}

function describe({ indexes, caller }: Session, name: string, roots: ReadonlyMap<string, string[]>): Described {
  const { metadata, settings } = indexes;
  const filter = visibleTo(caller, { where: facet("project", name) });
  const tiers = metadata.countBy("tier", filter);
  const [newest] = metadata.list(filter, { limit: 1 });
  return {
    name,
    notes: metadata.count(filter),
    sessions: tiers.get("session") ?? 0,
    lessons: tiers.get("working") ?? 0,
    lastActivity: newest && (textOf(newest.fields.ended) ?? newest.time),
    folders: seesAll(caller) ? presentFirst(roots.get(name) ?? []) : [],
    formerNames: seesAll(caller) ? formerNames(settings.paths, name) : [],
  };
}

/** A repository that was moved is known by both its folders, and callers take the first for where it is. */
function presentFirst(folders: readonly string[]): string[] {
  return folders.toSorted((a, b) => Number(existsSync(b)) - Number(existsSync(a)));
}
