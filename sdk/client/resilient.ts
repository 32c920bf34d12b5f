import { type ClientOptions, connect, rescoped } from "./client.js";
import { StillroomError } from "./error.js";
import { type Input, type Method, type OperationName, type Output, type Scope, withOperations } from "./operations.js";

export interface ResilientOptions extends ClientOptions {
  /** For the whole of a call. Default: two seconds. */
  timeoutMs?: number;
  /** Told of each failure. Default: a warning on the console. */
  onError?(error: StillroomError, operation: OperationName): void;
}

const nothingFound = (degraded: string[]): Output<"search"> & Output<"recall"> => ({
  hits: [],
  confidence: 0,
  notices: [],
  degraded,
});

/** What an agent needs in order to carry on. A write has none, since nothing may look as if it had been stored. */
const DEFAULTS = {
  recall: nothingFound,
  search: nothingFound,
  context: (degraded: string[]): Output<"context"> => ({ text: "", sources: [], confidence: 0, notices: [], degraded }),
  resume: (): Output<"resume"> => ({
    text: "",
    rules: [],
    quoted: [],
    sessions: [],
    open: [],
    memories: [],
    entities: [],
  }),
  listMemories: (): Output<"listMemories"> => ({ memories: [], total: 0 }),
  before: (degraded: string[]): Output<"before"> => ({ mem: {}, degraded }),
  fill: (_: string[], input: Input<"fill">): Output<"fill"> => ({ text: withoutMemory(input), omitted: ["_mem"] }),
};

export type ResilientClient = {
  [Name in OperationName]: Method<Name, Name extends keyof typeof DEFAULTS ? Output<Name> : Output<Name> | undefined>;
} & { withScope(scope: Scope): ResilientClient };

/** A client that never stops an agent. A call that fails or is late is reported, and gives an empty result or undefined. */
export function createResilientClient(options: ResilientOptions = {}): ResilientClient {
  const { onError = (error, name) => console.warn(`Stillroom's ${name} failed: ${error.message}`) } = options;
  const call = connect({ ...options, timeoutMs: options.timeoutMs ?? 2000 });
  const withScope = (scope: Scope): ResilientClient => createResilientClient(rescoped(options, scope));
  return withOperations<ResilientClient>({ withScope }, (name, input, callOptions) =>
    call(name, input, callOptions).catch((error: unknown) => {
      if (!(error instanceof StillroomError)) throw error;
      onError(error, name);
      return Reflect.get(DEFAULTS, name)?.([error.message], input);
    }),
  );
}

/** The prompt must still reach the model, so the run's own values are filled in here, and plainly. */
function withoutMemory({ template, ctx, state }: Input<"fill">): string {
  const variable = /\{([\p{L}_][\p{L}\p{N}_.-]*)\}/gu;
  const known = { ...state, ...ctx, _ctx: ctx, _state: state };
  const textAt = (path = ""): string => {
    const value = path.split(".").reduce<unknown>((inner, key) => Object(inner)[key], known) ?? "";
    return typeof value === "string" ? value : JSON.stringify(value);
  };
  return (typeof template === "string" ? template.split(/\n\s*\n/) : Object.values(template))
    .filter((section) => [...section.matchAll(variable)].every(([, path]) => textAt(path)))
    .map((section) => section.replace(variable, (_, path: string) => textAt(path)).trimEnd())
    .join("\n\n");
}
