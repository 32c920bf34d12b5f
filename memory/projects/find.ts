import { z } from "zod";
import { seesAll, visibleTo } from "../../access/caller.js";
import { facet } from "../../indexers/filter.js";
import { StillroomError } from "../../notes/errors.js";
import { projectRoots } from "../../notes/project.js";
import { currentName } from "../../notes/project-names.js";
import { nameInput } from "../inputs.js";
import { notesIn } from "../lookup.js";
import { defineOperation, type Session } from "../operation.js";

export const findProject = defineOperation({
  summary: "The project that a person means by a name: one spelt in another letter case, or one that it had before.",
  access: "read",
  input: z.object({ name: nameInput.optional().describe("The name as it was typed.") }),
  output: z.object({
    project: z
      .string()
      .optional()
      .describe("Unset if there is none. With no `name`, the one that the token is held to."),
  }),
  run: (session, { name }) => ({ project: name ? projectNamed(session, name) : session.caller.scope.project }),
});

/** The projects with notes that the caller may see. The owner's also include those that so far have only a folder. */
export function knownProjects({ indexes, caller }: Session): string[] {
  const filter = visibleTo(caller, { includeSuperseded: true, includeForgotten: true });
  const withFolders = seesAll(caller) ? projectRoots(indexes.settings.paths).keys() : [];
  return [...new Set([...indexes.metadata.countBy("project", filter).keys(), ...withFolders])].sort();
}

/** An exact name wins. One that fits several projects apart from its case is refused. */
export function projectNamed(session: Session, given: string): string | undefined {
  const name = currentName(session.indexes.settings.paths, given).normalize("NFC");
  if (hasNotes(session, name)) return name;
  const alike = knownProjects(session).filter((known) => known.toLowerCase() === name.toLowerCase());
  if (alike.includes(name)) return name;
  if (alike.length <= 1) return alike[0];
  throw new StillroomError("invalid_input", `"${given}" could mean ${alike.join(" or ")}.`, { field: "project" });
}

/** For a search in a project that has no notes, since a misspelt name would otherwise look like an empty memory. */
export function projectNotices(session: Session, given: string | undefined): string[] {
  if (!given || hasNotes(session, currentName(session.indexes.settings.paths, given))) return [];
  const known = knownProjects(session);
  if (known.length === 0 || known.includes(given)) return [];
  const named = known.length > MOST_NAMED ? [...known.slice(0, MOST_NAMED), "…"] : known;
  return [`There is no project "${given}". Known: ${named.join(", ")}.`];
}

const MOST_NAMED = 20;

function hasNotes(session: Session, project: string): boolean {
  return notesIn(session, { where: facet("project", project) }, { limit: 1 }).length > 0;
}
