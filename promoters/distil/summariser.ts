import type { Indexes } from "../../indexers/indexes.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { openWriter, type Writer, WriterError } from "../../models/writer.js";
import type { Run } from "../../notes/run.js";
import { fingerprint } from "../../notes/text.js";
import { isKeptFromModel } from "../lessons/consent.js";
import type { Summary } from "./page.js";
import { type Fact, isCurrentFact } from "./page.js";
import { groundedSummary, inputOf, SUMMARY_QUESTION } from "./summary.js";

/** What a topic's summary is made from. */
export interface Material {
  /** The weightiest first. */
  facts: Fact[];
  /** The same for as long as they say the same, whatever their order, dates and paths. */
  id: string;
}

/** Fewer facts than this are their own summary. */
const MIN_FACTS = 3;

/** The current facts that a model may see. Undefined if they are too few. */
export function materialOf({ metadata, settings }: Indexes, all: readonly Fact[]): Material | undefined {
  const isKept = (note: NoteRecord): boolean =>
    [note, ...metadata.targets(note.row, "promoted_from")].some(({ scope, source }) =>
      isKeptFromModel(settings, scope.project, source),
    );
  const facts = all.filter((fact) => isCurrentFact(fact) && !fact.sources.some(isKept));
  return facts.length < MIN_FACTS ? undefined : { facts, id: fingerprint(inputOf(inOrderOfText(facts))) };
}

function inOrderOfText(facts: readonly Fact[]): Fact[] {
  return facts.toSorted((a, b) => (a.text < b.text ? -1 : 1));
}

/** Asks the writer for summaries during one run. After an outage, or with its tokens spent, it asks no more. */
export class Summariser {
  /** Why a summary is still owed. */
  problem: string | undefined;

  private constructor(
    private readonly writer: Writer,
    private readonly run: Run,
  ) {}

  /** Undefined with no model, with summaries off, and in a dry run, which spends nothing. */
  static async open({ settings }: Indexes, run: Run): Promise<Summariser | undefined> {
    const writer = run.dryRun || !settings.distil.summaries ? undefined : await openWriter(settings);
    return writer && new Summariser(writer, run);
  }

  /** Empty if the model had its turn and gave nothing sound. Undefined if it is to be asked on a later run. */
  async summarise({ facts }: Material): Promise<Summary | undefined> {
    if (this.problem) return undefined;
    const question = { ...SUMMARY_QUESTION, signal: this.run.signal };
    try {
      const room = await this.writer.roomFor(question);
      const fitting = [...facts];
      while (fitting.length > 0 && Buffer.byteLength(inputOf(fitting)) > room) fitting.pop();
      if (fitting.length < MIN_FACTS) return [];
      const asked = inOrderOfText(fitting);
      const { value } = await this.writer.ask({ ...question, input: inputOf(asked) });
      const summary = groundedSummary(value, asked);
      const written = value.paragraphs.flatMap(({ sentences }) => sentences).length;
      this.run.explain(`summary: ${summary.flat().length} of ${written} sentences are borne out by their lessons`);
      return summary;
    } catch (error) {
      if (!(error instanceof WriterError)) throw error;
      if (error.reason === "bad-reply" || error.reason === "too-long") {
        this.run.explain(`no summary: ${error.message}`);
        return [];
      }
      this.problem = `Summaries wait for the next run, and pages were written without them. ${error.message}`;
      return undefined;
    }
  }

  close(): Promise<void> {
    return this.writer.close();
  }
}
