import { hasHistory } from "../../indexers/liveness.js";
import type { Happening } from "../../notes/events.js";
import type { Run, Tally } from "../../notes/run.js";
import { transact } from "../../store/transaction.js";
import type { Catalog } from "../catalog/catalog.js";
import type { Adviser } from "../model/adviser.js";
import type { Draft } from "../promote/note.js";
import { saveProposal } from "../promote/proposals.js";
import { citedLines } from "../why.js";
import { changesFor } from "./changes.js";
import { checkLesson } from "./check.js";
import type { Excerpt } from "./dialogue.js";
import { draftOf, lessonId } from "./draft.js";
import { Filer, type Filing } from "./file.js";
import type { WrittenLesson } from "./question.js";

/** More than this from one question is a model that lists everything. */
const MAX_LESSONS = 8;

const OUTCOMES: Record<Filing["fate"], string> = {
  new: "promoted",
  repeat: "strengthened",
  outdated: "already known",
  declined: "declined before",
};

/** Checks and files what the model wrote, one excerpt at a time. */
export class Keeper {
  readonly #filer: Filer;

  constructor(
    private readonly catalog: Catalog,
    adviser: Adviser,
    private readonly run: Run,
    private readonly tally: Tally,
  ) {
    this.#filer = new Filer(catalog, adviser);
  }

  /** `reading` goes into the journal after the lessons are written. It is called once the model has been asked all. */
  async keep(excerpt: Excerpt, written: readonly WrittenLesson[], reading: () => Happening): Promise<void> {
    const { indexes } = this.catalog;
    const filed: { draft: Draft; filing: Filing }[] = [];
    for (const { draft, doubt } of this.#draftsOf(excerpt, written)) {
      if (doubt) {
        await saveProposal(indexes.settings.paths, draft);
        this.#tell("for review", `${draft.id} "${draft.statement}" (${doubt})`);
        continue;
      }
      const filing = await this.#filer.file(draft);
      filed.push({ draft, filing });
      // What was forgotten is not shown again.
      const { statement } = (filing.fate === "new" && filing.remainder) || draft;
      const words = filing.fate === "declined" ? "" : ` "${statement}"`;
      this.#tell(
        OUTCOMES[filing.fate],
        `${draft.id}${words}${"key" in filing ? ` (like ${filing.key})` : ""} from ${excerpt.note.file}`,
      );
      for (const [key, left] of filing.fate === "new" ? filing.remainders : []) {
        this.#tell("shortened", `${key} to "${left.statement}" (${draft.id} replaces the rest)`);
      }
    }
    await transact(indexes, { actor: "promote", run: this.run.id, now: this.run.now }, async (tx) => {
      // One at a time, since a lesson may repeat the one before it.
      for (const { draft, filing } of filed) {
        const left = await tx.tryWrite(await changesFor(indexes, draft, filing, this.run.now));
        if (left.length === 0) await tx.record(await this.#mutesFor(draft, filing, excerpt));
      }
      await tx.record([reading()]);
    });
  }

  #draftsOf(excerpt: Excerpt, written: readonly WrittenLesson[]): { draft: Draft; doubt?: string }[] {
    const { metadata } = this.catalog.indexes;
    const countByTurn = new Map<number, number>();
    return written.slice(0, MAX_LESSONS).flatMap((one) => {
      const lesson = checkLesson(one, excerpt.lines);
      if ("dropped" in lesson) {
        this.#tell("dropped", `"${one.title}": ${lesson.dropped}`);
        return [];
      }
      const { turn } = lesson.line;
      const nth = countByTurn.get(turn) ?? 0;
      countByTurn.set(turn, nth + 1);
      const ids = Array.from({ length: MAX_LESSONS }, (_, place) => lessonId(excerpt.session, turn, place));
      const hasTombstone = ids.some(
        (id) => hasHistory(metadata, id) && metadata.byKey(id)?.standing.forgotten !== false,
      );
      const draft = draftOf(lesson, excerpt, nth);
      if (!hasTombstone && !metadata.byKey(draft.id)) return { draft, doubt: lesson.doubt };
      this.#tell(hasTombstone ? "declined before" : "already known", draft.id);
      return [];
    });
  }

  /** The line behind a lesson that no longer holds, whole or in part, would be served in its place, so it leaves recall with it. */
  async #mutesFor(draft: Draft, filing: Filing, excerpt: Excerpt): Promise<Happening[]> {
    const { indexes } = this.catalog;
    const own = draft.evidence.map(({ mark }) => mark);
    const isOvertaken = filing.fate === "outdated" || (filing.fate === "new" && filing.remainder !== undefined);
    const overtaken = isOvertaken ? [{ note: excerpt.note, lines: own }] : [];
    for (const key of filing.fate === "new" ? filing.overturns : []) {
      const earlier = indexes.metadata.byKey(key);
      for (const { note, lines } of earlier ? await citedLines(indexes, earlier) : []) {
        overtaken.push({ note, lines: lines.filter((line) => !own.includes(line)) });
      }
    }
    return overtaken.flatMap(({ note: { key, scope }, lines }): Happening[] =>
      lines.length > 0 ? [{ event: "mute", note: key, scope, lines, because: this.run.id }] : [],
    );
  }

  #tell(outcome: string, details: string): void {
    this.tally.counts[outcome] = (this.tally.counts[outcome] ?? 0) + 1;
    this.run.explain(`${outcome} ${details}`);
  }
}
