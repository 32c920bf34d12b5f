// Frontmatter that a merge or a slip has broken can no longer be trusted to say whose its note is. Read as "no scope",
// the note would become the owner's, which other users' tokens may be allowed to see.
import type { Frontmatter } from "./frontmatter.js";
import { LIMITS } from "./limits.js";
import { ownerKey, type Scope } from "./scope.js";

/** No user's token is made for this tenant, and no job mixes its notes with any other's. */
export const UNREADABLE_SCOPE: Scope = { tenant: "(unreadable)" };
export const UNREADABLE_SCOPE_PROBLEM = "its frontmatter states a scope that cannot be read, so only the owner sees it";

const NAMES_A_SCOPE = /^[ \t]*["']?(?:scope|project)["']?[ \t]*:/im;
const STATED_OWNER = /^[ \t]*["']?scope["']?[ \t]*:[\s\S]{0,300}?\b(?:tenant|app|user|agent|session)["']?[ \t]*:/im;
const STATED_PROJECT = /^[ \t]*["']?project["']?[ \t]*:[ \t]*[^\s~]/gim;
const OWN_KEY = /^[ \t]*(?:id|tier|kind|created)[ \t]*:/m;
const SCOPED_FOLDER = /[\\/]scoped[\\/][0-9a-f]{8}[\\/]/;
const FENCE = /^[ \t]*---[ \t]*$/m;
const CODE_BLOCK = /^ {0,3}(```|~~~)[\s\S]*?^ {0,3}\1/gm;

/** Whether the note states a scope that `scope`, as it was read from the frontmatter, may not be all of. */
export function hasUnreadableScope(text: string, frontmatter: Frontmatter, scope: Scope): boolean {
  const { block, problem } = frontmatter;
  const head = block ? text.slice(block.start, block.end) : text.slice(0, LIMITS.frontmatterChars);
  if (!NAMES_A_SCOPE.test(head)) return false;
  const yaml = block ? head : strayFrontmatter(text);
  const projects = yaml.match(STATED_PROJECT)?.length ?? 0;
  if (!block) return STATED_OWNER.test(yaml) || (projects > 0 && OWN_KEY.test(yaml));
  const { project, ...owner } = scope;
  if (problem) return STATED_OWNER.test(yaml) || projects > (project === undefined ? 0 : 1);
  // Sound YAML that lost its indentation says something else.
  return STATED_OWNER.test(yaml) && Object.keys(owner).length === 0 && !frontmatter.fields.scope;
}

/** Stillroom files only a tenant's, app's, user's or agent's notes there, so one that names none has lost its scope. */
export function isFiledAsScoped(path: string, scope: Scope): boolean {
  return SCOPED_FOLDER.test(path) && ownerKey(scope) === ownerKey({});
}

/** The `id` in frontmatter that is no longer read as such, so that a forgotten note stays forgotten. */
export function strayId(text: string): string | undefined {
  if (!/^id: /m.test(text.slice(0, LIMITS.frontmatterChars))) return undefined;
  return /^id: ((?:m|d|i|edge)-[0-9a-f]{8,})[ \t]*$/m.exec(strayFrontmatter(text))?.[1];
}

/** The paragraphs, outside code, that touch a fence. */
function strayFrontmatter(text: string): string {
  const head = text
    .slice(0, LIMITS.frontmatterChars)
    .replace(/\r\n?/g, "\n")
    .replace(/^\uFEFF/, "");
  const paragraphs = head.replace(CODE_BLOCK, "").split(/\n[ \t]*\n/);
  return paragraphs.filter((paragraph) => FENCE.test(paragraph)).join("\n");
}
