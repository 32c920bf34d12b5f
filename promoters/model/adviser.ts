import { openWriter, type Question, type Writer } from "../../models/writer.js";
import { StillroomError } from "../../notes/errors.js";
import type { Run } from "../../notes/run.js";
import type { Settings } from "../../notes/settings/load.js";
import { withoutSecrets } from "../../store/edit.js";
import { CONTROLS, questionAbout } from "./question.js";

/** One bad reply may be that question's fault. This many in a row are the model's. */
const MAX_FAILURES = 2;

/** A language model that may fail at any time, and then is simply not asked again in this run. */
export class Adviser {
  /** Why a question went unanswered. What was not asked is asked on the next run. */
  problem: string | undefined;
  tokens = 0;
  /** False once it has misjudged a control question. */
  isFit: boolean | undefined;
  #failures = 0;

  private constructor(
    private readonly writer: Writer,
    private readonly settings: Settings,
    private readonly run: Run,
  ) {}

  /** Undefined when no model is configured, and in a dry run, which spends nothing. */
  static async open(settings: Settings, run: Run): Promise<Adviser | undefined> {
    const writer = run.dryRun ? undefined : await openWriter(settings);
    return writer && new Adviser(writer, settings, run);
  }

  /** Undefined when the model gave no usable reply, or is not fit to be asked. */
  async ask<Value>(question: Question<Value>): Promise<Value | undefined> {
    this.isFit ??= await this.#check();
    return this.isFit ? this.#ask(question) : undefined;
  }

  async #check(): Promise<boolean | undefined> {
    for (const { statement, lasts } of CONTROLS) {
      const reply = await this.#ask(questionAbout({ statement, evidence: statement, kept: [] }));
      if (!reply) return undefined;
      if (reply.lasts === lasts) continue;
      this.run.explain(`model set aside: it misjudged whether "${statement}" lasts. Name a larger one as writer.model`);
      return false;
    }
    return true;
  }

  async #ask<Value>(question: Question<Value>): Promise<Value | undefined> {
    if (this.#failures >= MAX_FAILURES) return undefined;
    try {
      const input = await withoutSecrets(this.settings, question.input);
      const { value, tokensIn, tokensOut } = await this.writer.ask({ ...question, input, signal: this.run.signal });
      this.tokens += tokensIn + tokensOut;
      this.#failures = 0;
      return value;
    } catch (error) {
      this.run.signal?.throwIfAborted();
      if (!(error instanceof StillroomError)) throw error;
      this.#failures += 1;
      this.problem = `The model's part waits for the next run, and the rules were applied meanwhile. ${error.message}`;
      return undefined;
    }
  }

  close(): Promise<void> {
    return this.writer.close();
  }
}
