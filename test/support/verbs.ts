import { type Caller, OWNER } from "../../access/caller.js";
import { OPERATIONS } from "../../mcp/operations.js";
import { perform } from "../../memory/operation.js";
import { makePipeline } from "./pipeline.js";

/** A pipeline whose operations can be called in process, as the owner or as anyone else. */
export function makeMemory(config: object = {}) {
  const pipeline = makePipeline(config);
  const as =
    (caller: Partial<Caller>) =>
    (name: keyof typeof OPERATIONS, input: object = {}): Promise<any> =>
      perform(OPERATIONS[name] as any, { indexes: pipeline.indexes, caller: { ...OWNER, ...caller } }, input);
  const call = as({});
  /** The passages that a keyword search finds. */
  const found = async (query: string, more: object = {}): Promise<string[]> =>
    (await call("search", { query, mode: "keyword", ...more })).hits.map(({ text }: any) => text);
  return { ...pipeline, as, call, found };
}
