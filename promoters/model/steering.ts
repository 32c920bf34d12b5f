/** What the caller of a run may say about a language model's part in it. */
export interface Steering {
  /** Added to the question. What the model writes is checked all the same. */
  instructions?: string;
  maxTokens?: number;
  signal?: AbortSignal;
}

export function steered(ours: string, theirs?: string): string {
  return theirs ? `${ours}\n\nWithin those rules, heed this: ${theirs}` : ours;
}
