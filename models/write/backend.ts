export interface Prompt {
  /** The instructions, ending with the reply's schema. */
  system: string;
  input: string;
  jsonSchema: object;
  maxTokens: number;
}

/** A reply as it came, with token counts where the model gives them. */
export interface Completion {
  text: string;
  tokensIn?: number;
  tokensOut?: number;
}

/** One way to reach a language model. */
export interface Backend {
  /** Names it at the start of a sentence. */
  who: string;
  complete(prompt: Prompt, signal: AbortSignal): Promise<Completion>;
  close?(): Promise<void>;
}
