/** Turns text into vectors of unit length. Text past the model's limit is cut, never refused. */
export interface Embedding {
  /** Never waits behind passages. */
  embedQuery(text: string): Promise<Float32Array>;
  /** One vector for each text, in order. It spreads them over the cores, and stands aside for queries. */
  embedPassages(texts: readonly string[], signal?: AbortSignal): Promise<Float32Array[]>;
  close(): Promise<void>;
}
