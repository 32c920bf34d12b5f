import { openWriter, type Question, type Usage, type Writer, WriterError } from "../../models/writer.js";
import type { Run } from "../../notes/run.js";
import type { Settings } from "../../notes/settings/load.js";
import { withoutSecrets } from "../../store/edit.js";

/** One bad reply may be that question's fault. This many in a row are the model's. */
const MAX_FAILURES = 2;

export interface Spent {
  tokens: number;
  /** Where the model gives a price. */
  costUsd?: number;
}

/** A language model that may fail at any time, and then is simply not asked again in this run. */
export class Adviser {
  /** Why the last unanswered question went unanswered. */
  failure: WriterError | undefined;
  tokens = 0;
  #costUsd = 0;
  #failuresInARow = 0;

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

  get hasStopped(): boolean {
    return (
      this.#failuresInARow >= MAX_FAILURES || this.failure?.reason === "outage" || this.failure?.reason === "budget"
    );
  }

  get problem(): string | undefined {
    return this.failure && `The model's part waits for the next run. ${this.failure.message}`;
  }

  /** Undefined when the model gave no usable reply. The input is redacted first. */
  ask<Value>(question: Question<Value>): Promise<Value | undefined> {
    return this.#unlessFailing(async () => {
      const input = await withoutSecrets(this.settings, question.input);
      const answer = await this.writer.ask({ ...question, input, signal: this.run.signal });
      this.#count(answer);
      this.#failuresInARow = 0;
      return answer.value;
    });
  }

  /** How many bytes of input the question has room for. Undefined when the model cannot be reached. */
  roomFor(question: Omit<Question<unknown>, "input">): Promise<number | undefined> {
    return this.#unlessFailing(() => this.writer.roomFor({ ...question, signal: this.run.signal }));
  }

  /** A function that gives what has been spent since this call. */
  meter(): () => Spent {
    const [tokens, costUsd] = [this.tokens, this.#costUsd];
    return () => ({ tokens: this.tokens - tokens, costUsd: this.#costUsd - costUsd || undefined });
  }

  close(): Promise<void> {
    return this.writer.close();
  }

  async #unlessFailing<Value>(call: () => Promise<Value>): Promise<Value | undefined> {
    if (this.hasStopped) return undefined;
    try {
      return await call();
    } catch (error) {
      this.run.signal?.throwIfAborted();
      if (!(error instanceof WriterError)) throw error;
      this.#count(error.spent);
      this.#failuresInARow += 1;
      this.failure = error;
      return undefined;
    }
  }

  #count({ tokensIn, tokensOut, costUsd = 0 }: Usage): void {
    this.tokens += tokensIn + tokensOut;
    this.#costUsd += costUsd;
  }
}
