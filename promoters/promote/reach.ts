import type { Scope } from "../../notes/scope.js";
import { codeSpan } from "../digest/wording.js";

/** A rule, and where it holds. */
export interface Reach {
  scope: Scope;
  statement: string;
  /** Within the repository. */
  folder?: string;
}

const EVERY_PROJECT =
  /\b(?:(?:any|all|every|each)(?: one)?(?: of)?(?: my| our| the)?(?: other)? (?:projects?|repos?|repositor(?:y|ies)|codebases?)\b(?! (?:file|folder|setting|page|card)s?\b)|(?:whatever|whichever|regardless of|no matter(?: what| which)?)(?: the)? (?:project|repo))/i;
const THIS_FOLDER = /\b(?:here|in this (?:package|folder|directory|dir|service|app|module|crate|workspace))\b/i;

/**
 * A rule holds for its project, unless the person's `words` widen it to all of theirs, or narrow it to the `folder` that
 * they were working in. The folder then opens the statement, so that the rule is true wherever it is shown.
 */
export function reachOf(words: string, { scope, statement }: Reach, folder?: string): Reach {
  if (EVERY_PROJECT.test(words)) return { scope: { ...scope, project: undefined }, statement };
  if (!folder || !THIS_FOLDER.test(words)) return { scope, statement };
  return { scope, folder, statement: `In ${codeSpan(`${folder}/`)}: ${statement}` };
}
