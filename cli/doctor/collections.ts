import { pathWithin } from "../../notes/paths.js";
import type { Settings } from "../../notes/settings/load.js";
import { shellLine } from "../../services/install.js";
import { type Finding, ok, warning } from "./finding.js";

/** Asks about each folder of the person's own that hooks quote to agents although nobody said that they may. */
export function checkCollections({ collections, paths }: Settings): Finding[] {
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
