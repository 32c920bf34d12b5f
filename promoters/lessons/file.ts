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
import { checkRewording } from "./check.js";
import { RAW_TURN } from "./consent.js";
import { type Relation, relationQuestion, remainderQuestion, unionQuestion, type Wording } from "./question.js";
import { Similar } from "./similar.js";

/** What is to become of a lesson. `key` names the note that it was weighed against. */
export type Filing =
  | NewLesson
  /** `union` is the note's new wording, where the lesson adds a detail to it. */
  | { fate: "repeat"; key: string; union?: Wording }
  /** A later lesson has replaced it, or the person turned down its like. */
  | { fate: "outdated" | "declined"; key: string };

export interface NewLesson {
  fate: "new";
  /** What is left of it, where a later lesson has replaced a part. */
  remainder?: Wording;
  supersedes: string[];
  /** Earlier notes that no longer hold, whole or in part. A note that it only extends is not among them. */
  overturns: string[];
  /** What is left of each note that it has replaced a part of. */
  remainders: Map<string, Wording>;
}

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
  mayBeChanged: boolean;
}

/** Lessons less alike than this are about different things. One that overtakes a single clause of another is seldom less. */
const LEAST_LIKENESS = 0.15;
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
    const filing: NewLesson = { fate: "new", supersedes: [], overturns: [], remainders: new Map() };
    const shortened = new Map<Known, Wording>();
    // What was declined comes first, so that none of it is joined to a note that stays.
    const nearest = known.nearest(draft.statement, MAX_QUESTIONS);
    nearest.sort((a, b) => Number(b.item.isDeclined) - Number(a.item.isDeclined));
    for (const { item, likeness } of nearest) {
      const { key } = item;
      if (this.#retired.has(key)) continue;
      const isLater = own.time >= item.time;
      const [earlier, later] = isLater ? [item, own] : [own, item];
      const relation = await this.#relation(earlier, later, likeness);
      if (relation === "differs") continue;
      const isAtOdds = relation === "replaces" || relation === "partly_replaces";
      if (item.isDeclined && !isAtOdds) return { fate: "declined", key };
      if (item.isDeclined) continue;
      if (relation === "overlaps") {
        const union = await this.#union(earlier, later);
        if (!union) continue;
        Object.assign(item, { statement: union.statement, time: later.time });
        return { fate: "repeat", key, union };
      }
      // A finding neither overrules what the person asked for, nor stands in for it.
      if (relation === "repeats" ? own.isRule && !item.isRule : earlier.isRule && !later.isRule) continue;
      if (relation === "repeats" || (relation === "extends" && !isLater)) return { fate: "repeat", key };
      if (!earlier.mayBeChanged) continue;
      const remainder = relation === "partly_replaces" ? await this.#remainder(earlier, later) : undefined;
      if (isLater) {
        if (isAtOdds) filing.overturns.push(key);
        if (remainder) shortened.set(item, remainder);
        else filing.supersedes.push(key);
      } else {
        if (!remainder) return { fate: "outdated", key };
        filing.remainder = remainder;
        own.statement = remainder.statement;
      }
    }
    // Only now is it sure that the lesson is kept, and so that the others change.
    for (const key of filing.supersedes) this.#retired.add(key);
    for (const [item, remainder] of shortened) {
      item.statement = remainder.statement;
      filing.remainders.set(item.key, remainder);
    }
    known.add(own.statement, own);
    return filing;
  }

  async #relation(earlier: Known, later: Known, likeness: number): Promise<Relation> {
    if (isRepeat(gistOf(later.statement), gistOf(earlier.statement))) return "repeats";
    if (likeness < LEAST_LIKENESS) return "differs";
    const reply = await this.adviser.ask(relationQuestion(earlier.statement, later.statement));
    return reply?.relation ?? (earlier.isDeclined || later.isDeclined ? "repeats" : "differs");
  }

  /** With no sound reply the earlier lesson goes whole, since part of it is known to be wrong. */
  async #remainder(earlier: Known, later: Known): Promise<Wording | undefined> {
    const reply = await this.adviser.ask(remainderQuestion(earlier.statement, later.statement));
    return reply && checkRewording(reply, earlier.statement);
  }

  /** A rule holds only what the person typed, so it takes in no finding. */
  async #union(earlier: Known, later: Known): Promise<Wording | undefined> {
    if (earlier.isRule !== later.isRule || !earlier.mayBeChanged || !later.mayBeChanged) return undefined;
    const reply = await this.adviser.ask(unionQuestion(earlier.statement, later.statement));
    return reply && checkRewording(reply, `${earlier.statement} ${later.statement}`);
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
      mayBeChanged: isPromoted(note) && !isPinned(note) && isUnedited(this.catalog.indexes.metadata, note),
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
    mayBeChanged: true,
  };
}
