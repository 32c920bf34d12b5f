import { type Caller, OWNER } from "../../../access/caller.js";
import { OPERATIONS } from "../../../mcp/operations.js";
import { perform } from "../../../memory/operation.js";
import type { Scope } from "../../../notes/scope.js";
import { makePipeline } from "../../support/pipeline.js";

export const token = (scope: Scope, more: Partial<Caller> = {}): Caller => ({
  name: "token",
  scope,
  seesUnscoped: false,
  mayWrite: true,
  ...more,
});

/** A pipeline whose operations can be called. Every reply is checked against its schema. */
export function makeMemory(config: object = {}) {
  const pipeline = makePipeline(config);
  const as =
    (caller: Caller) =>
    async (name: keyof typeof OPERATIONS, input: object = {}): Promise<any> => {
      await pipeline.indexes.refresh();
      const operation: any = OPERATIONS[name];
      return operation.output.parse(await perform(operation, { indexes: pipeline.indexes, caller }, input));
    };
  return { ...pipeline, as, ask: as(OWNER) };
}

export const pluck = (items: any[], key: string) => items.map((item) => item[key]);
