import { basename } from "node:path";
import { ownNotesInProject } from "../../notes/agent-memory.js";
import { pathWithin } from "../../notes/paths.js";
import { projectRoots } from "../../notes/project.js";
import type { Settings } from "../../notes/settings/load.js";
import { slugify } from "../../notes/text.js";
import { shellLine } from "../../services/install.js";
import { type Finding, ok, warning } from "./finding.js";

export function checkCollections(settings: Settings): Finding[] {
  return [...quotedUnasked(settings), ...notIndexed(settings)];
}

/** These are not found at each start, since looking into every project would hang with any one's mount. */
function notIndexed({ collections, paths }: Settings): Finding[] {
  return [...projectRoots(paths)].flatMap(([project, roots]) =>
    roots
      .flatMap((root) => ownNotesInProject(paths, root))
      .filter((folder) => !collections.some(({ path }) => path === folder))
      .map((folder) => {
        const name = slugify(`${project} ${basename(folder)}`);
        const command = shellLine(["stillroom", "collection", "add", folder, "--name", name]);
        return warning(
          `Claude Code keeps notes for ${project} in ${folder}, which is not indexed.`,
          `Run \`${command}\`.`,
        );
      }),
  );
}

/** Asks about each folder of the person's own that hooks quote to agents although nobody said that they may. */
function quotedUnasked({ collections, paths }: Settings): Finding[] {
  const forAgents = [paths.notes, paths.digests, paths.skills, paths.claude];
  const unasked = collections.filter(
    ({ path, includeByDefault, inject }) =>
      includeByDefault && inject === undefined && forAgents.every((folder) => pathWithin(folder, path) === undefined),
  );
  if (unasked.length === 0) return [ok("Hooks quote no folder of yours that you did not choose.")];
  return unasked.map(({ name, path }) => {
    const command = shellLine(["stillroom", "collection", "inject", name]);
    return warning(
      `Hooks may quote "${name}" (${path}) to your agents unasked. Do you want that?`,
      `\`${command} off\` has it searched only on request, and \`${command} on\` keeps it so.`,
    );
  });
}
