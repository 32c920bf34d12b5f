import type { Usage } from "./failure.js";

export interface Prompt {
  /** The instructions, ending with the reply's schema. */
  system: string;
  input: string;
  jsonSchema: object;
  /** The size of the answer. A reasoning model may take `writer.thinkingTokens` more. */
  maxTokens: number;
}

/** A reply as it came, with what it cost where the model says so. */
export interface Completion extends Partial<Usage> {
  text: string;
}

/** One way to reach a language model. */
export interface Backend {
  /** Names it at the start of a sentence. */
  who: string;
  /** The most that it reads and writes for one question. */
  contextTokens: number;
  /** A failure is an outage, unless it is a `WriterError` with another reason. */
  complete(prompt: Prompt, signal: AbortSignal): Promise<Completion>;
  close?(): Promise<void>;
}

/** What is assumed where `writer.contextTokens` is not set. A model at home is usually run with little room. */
export const CONTEXT_TOKENS = { small: 8192, large: 100_000 };
