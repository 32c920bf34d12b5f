import { hasHistory, isLive } from "../../indexers/liveness.js";
import { isUnedited } from "../../indexers/metadata/edited.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { isMapping } from "../../notes/json.js";
import { isPinned, isPromoted } from "../../notes/note.js";
import { type ScopeKey, scopeKeyOf } from "../../notes/scope.js";
import type { Catalog } from "../catalog/catalog.js";
import { heldOn } from "../facts/compare.js";
import { gistOf, isRepeat } from "../language/gist.js";
import type { Adviser } from "../model/adviser.js";
import type { Draft } from "../promote/note.js";
import { readProposals } from "../promote/proposals.js";
import { RAW_TURN } from "./consent.js";
import { type Relation, relationQuestion } from "./question.js";
import { type Match, Similar } from "./similar.js";

/** What is to become of a lesson. `key` names the note that it was weighed against. */
export type Filing =
  /** `overturns` are those of `supersedes` that no longer hold. The others it only extends. */
  | { fate: "new"; supersedes: string[]; overturns: string[] }
  | { fate: "repeat"; key: string }
  /** A later lesson has replaced it, or the person turned down its like. */
  | { fate: "outdated" | "declined"; key: string };

/** What a new lesson is compared with: a note, or a lesson that the person rejected. */
interface Known {
  key: string;
  statement: string;
  /** When it was last known to hold. */
  time: string;
  isRule: boolean;
  /** Forgotten or rejected. */
  isDeclined: boolean;
  /** A job wrote it, and no person has touched it since. */
  mayBeRetired: boolean;
}

/** Lessons less alike than this are about different things. What was declined is looked for more widely. */
const UNCLEAR = { kept: 0.22, declined: 0.15 };
const MAX_QUESTIONS = 3;

/** Files lessons against the nearest notes of their scope, and against each other. */
export class Filer {
  readonly #scopes = new Map<ScopeKey, Similar<Known>>();
  readonly #retired = new Set<string>();

  constructor(
    private readonly catalog: Catalog,
    private readonly adviser: Adviser,
  ) {}

  /** Asks the model only where the words leave it unclear. If it does not answer, both lessons are kept. */
  async file(draft: Draft): Promise<Filing> {
    const known = await this.#knownIn(scopeKeyOf(draft.scope));
    const own = knownOf(draft);
    const supersedes: string[] = [];
    const overturns: string[] = [];
    for (const match of known.nearest(draft.statement, MAX_QUESTIONS)) {
      const { key, isDeclined, isRule, mayBeRetired, time } = match.item;
      if (this.#retired.has(key)) continue;
      const isLater = own.time >= time;
      const relation = await this.#relation(own, match, isLater);
      if (relation === "differs") continue;
      if (isDeclined && relation !== "replaces") return { fate: "declined", key };
      if (isDeclined) continue;
      // A finding neither overrules what the person asked for, nor stands in for it.
      const [earlierIsRule, laterIsRule] = isLater ? [isRule, own.isRule] : [own.isRule, isRule];
      if (relation === "repeats" ? own.isRule && !isRule : earlierIsRule && !laterIsRule) continue;
      if (relation === "repeats" || (relation === "extends" && !isLater)) return { fate: "repeat", key };
      if (!isLater) return { fate: "outdated", key };
      if (!mayBeRetired) continue;
      supersedes.push(key);
      if (relation === "replaces") overturns.push(key);
    }
    for (const key of supersedes) this.#retired.add(key);
    known.add(draft.statement, own);
    return { fate: "new", supersedes, overturns };
  }

  async #relation(own: Known, { item, likeness }: Match<Known>, isLater: boolean): Promise<Relation> {
    if (isRepeat(gistOf(own.statement), gistOf(item.statement))) return "repeats";
    if (likeness < (item.isDeclined ? UNCLEAR.declined : UNCLEAR.kept)) return "differs";
    const [earlier, later] = isLater ? [item, own] : [own, item];
    const reply = await this.adviser.ask(relationQuestion(earlier.statement, later.statement));
    return reply?.relation ?? (item.isDeclined ? "repeats" : "differs");
  }

  async #knownIn(scopeKey: ScopeKey): Promise<Similar<Known>> {
    const cached = this.#scopes.get(scopeKey);
    if (cached) return cached;
    const { metadata, settings } = this.catalog.indexes;
    const known = new Similar<Known>();
    for (const { note, data } of this.catalog.entries(scopeKey, "working")) {
      const statement = data.points.map(({ text }) => text).join(" ");
      // A raw turn would pass for an earlier statement of all that is drawn from it.
      if (isMapping(note.fields.metadata) && note.fields.metadata[RAW_TURN]) continue;
      if (data.isBrief && (isLive(note) || note.standing.forgotten))
        known.add(statement, this.#knownOfNote(note, statement));
    }
    for (const draft of await readProposals(settings.paths)) {
      const wasRejected = hasHistory(metadata, draft.id) && !metadata.byKey(draft.id);
      if (wasRejected && scopeKeyOf(draft.scope) === scopeKey)
        known.add(draft.statement, { ...knownOf(draft), isDeclined: true });
    }
    this.#scopes.set(scopeKey, known);
    return known;
  }

  #knownOfNote(note: NoteRecord, statement: string): Known {
    return {
      key: note.key,
      statement,
      time: heldOn(note),
      isRule: note.kind === "instruction" || note.kind === "preference",
      isDeclined: note.standing.forgotten,
      mayBeRetired: isPromoted(note) && !isPinned(note) && isUnedited(this.catalog.indexes.metadata, note),
    };
  }
}

function knownOf({ id, statement, kind, fields }: Draft): Known {
  return {
    key: id,
    statement,
    time: String(fields.created),
    isRule: kind === "instruction" || kind === "preference",
    isDeclined: false,
    mayBeRetired: true,
  };
}
