import type { z } from "zod";
import type { Operations } from "../../mcp/operations.js";

export type { Scope } from "../../notes/scope.js";

export type OperationName = keyof Operations;
export type Input<Name extends OperationName> = z.input<Operations[Name]["input"]>;
export type Output<Name extends OperationName> = z.output<Operations[Name]["output"]>;

export interface CallOptions {
  /** Once it is aborted, the call rejects with its reason. */
  signal?: AbortSignal;
  /** In place of the client's own. */
  timeoutMs?: number;
}

/** An operation with no required field needs no argument. */
export type Method<Name extends OperationName, Result = Output<Name>> = (
  ...parameters: object extends Input<Name>
    ? [input?: Input<Name>, options?: CallOptions]
    : [input: Input<Name>, options?: CallOptions]
) => Promise<Result>;

export type Call = (name: OperationName, input?: object, options?: CallOptions) => Promise<unknown>;

/** `own`, with any other name as a method that calls that operation. The types say which there are. */
export function withOperations<Client extends object>(own: Partial<Client>, call: Call): Client {
  return new Proxy(own as Client, {
    get(target, name) {
      // `await` looks for `then`, and `JSON.stringify` for `toJSON`.
      const isOperation = typeof name === "string" && /^(?!then$|toJSON$)[a-z][A-Za-z]*$/.test(name);
      return !isOperation || name in target ? Reflect.get(target, name) : call.bind(undefined, name as OperationName);
    },
  });
}
