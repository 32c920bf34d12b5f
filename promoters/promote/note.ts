import { join } from "node:path";
import type { Change } from "../../archive/editor.js";
import { type Day, dayOf } from "../../notes/dates.js";
import type { Fields } from "../../notes/frontmatter.js";
import { renderNote } from "../../notes/frontmatter-edit.js";
import { PROMOTED_SOURCE } from "../../notes/note.js";
import { type Scope, scopeFields } from "../../notes/scope.js";
import { masked } from "../../notes/sentences.js";
import type { Settings } from "../../notes/settings/load.js";
import { oneLine, shorten, slugify } from "../../notes/text.js";
import { asProse, folderOf, linkTo, withoutSecrets } from "../../store/edit.js";
import { REASON } from "../language/clauses.js";
import { asSentence, stemsOf } from "../language/words.js";
import type { Kind } from "./forms.js";

export interface Evidence {
  /** The identity of the note that it is in. */
  note: string;
  path: string;
  /** Empty where the words should not be repeated. */
  quote: string;
  day: Day;
  /** The fingerprint of its line there. */
  mark: string;
}

/** A working note that is not yet written. */
export interface Draft {
  id: string;
  kind: Kind;
  scope: Scope;
  /** Default: the statement's main part. */
  title?: string;
  statement: string;
  /** The requests and symptoms for which it matters. */
  when?: string;
  /** Oldest first. */
  evidence: Evidence[];
  score: number;
  /** What made the score, in words. */
  reasons: string[];
  /** Short fingerprints of the sessions that said it, oldest first. */
  sessions: string[];
  /** Further frontmatter. */
  fields: Fields;
}

const TITLE_CHARS = 72;
const MAX_QUOTES = 3;
export const MAX_SOURCES = 20;

/** The statement's main part, as a heading: "I prefer tabs because…" is "Prefers tabs". */
export function titleOf(statement: string): string {
  const words = oneLine(statement)
    .replace(/^(?:from now on|going forward|please),? /i, "")
    .replace(/^(?:I|the user) (?:\w+ly )?prefers? /i, "Prefers ")
    .replace(/^(?:I|we)(?:['’]ve| have)? (?=decided|chose|agreed|switched|opted|settled)/i, "")
    .replace(/^chosen/, "Chose");
  const asides = new RegExp(`,? ${REASON.source}|, which |, like |[.!] `, "gi");
  const end = [...masked(words).matchAll(asides)].find(({ index }) => stemsOf(words.slice(0, index)).length > 1)?.index;
  const title = shorten(asSentence(words.slice(0, end)).replace(/[.!]+$/, ""), TITLE_CHARS);
  const whole = title.replace(/(?:,? (?:an?|the|to|of|for|with|and|or|in|on|about|when|I|my))+…$/, "…");
  return whole.split("`").length % 2 === 0 ? whole.replaceAll("`", "") : whole;
}

const unquoted = (link: string): string => `> Said on ${link}.`;

/** The text of a note that is as `changeFor` wrote it, with another title and statement. */
export function reworded(text: string, { title, statement }: { title: string; statement: string }): string {
  return text.replace(/^# .*\n\n.*$/m, () => `# ${title}\n\n${asProse(statement)}`);
}

/** The same kind of text, with each quotation cut down to its link. */
export function withoutQuotations(text: string): string {
  return text.replace(/^> .*(\[[\d-]+\]\([^()]*\))[).]$/gm, (_, link: string) => unquoted(link));
}

/** The new note: its statement first, since that is what a context shows, then its evidence. */
export async function changeFor(draft: Draft, settings: Settings, now: Date): Promise<Change> {
  const { id, kind, scope, evidence } = draft;
  const statement = await withoutSecrets(settings, draft.statement);
  const title = draft.title ? await withoutSecrets(settings, draft.title) : titleOf(statement);
  // Short, because a context cites it beside every rule.
  const name = [slugify(shorten(title, 26)), id.slice(-6)].filter(Boolean).join("-");
  const path = join(settings.paths.notes, "promoted", ...folderOf(scope), `${name}.md`);
  const sources = [...new Map(evidence.map((one) => [one.note, one])).values()];
  const quoted = async (one: Evidence): Promise<string> => {
    const quote = oneLine(await withoutSecrets(settings, one.quote));
    const link = linkTo(one.day, path, one.path);
    if (!quote) return unquoted(link);
    return slugify(quote, 1000) === slugify(statement, 1000)
      ? `> In these words, on ${link}.`
      : `> ${asProse(quote)} (${link})`;
  };
  const quotes = await Promise.all(sources.slice(0, MAX_QUOTES).map(quoted));
  const fields = {
    id,
    tier: "working",
    kind,
    category: "decision-record",
    ...scopeFields(scope),
    source: PROMOTED_SOURCE,
    created: dayOf(now),
    promoted: dayOf(now),
    promoted_from: sources.slice(0, MAX_SOURCES).map(({ note }) => note),
    ...draft.fields,
  };
  const when = draft.when ? [`When: ${asProse(await withoutSecrets(settings, draft.when))}`] : [];
  const body = [`# ${title}`, asProse(oneLine(statement)), ...when, ...quotes].join("\n\n");
  return {
    path,
    before: null,
    content: renderNote(fields, body),
    note: id,
    scope,
    reason: `promoted with a score of ${draft.score}`,
  };
}
