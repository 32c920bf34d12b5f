import type { Input, Output } from "../client/index.js";
import { DECLARATIONS } from "./declarations.js";
import { BRIEFS, type Field, type ToolName } from "./definitions.js";

/** Either client, or a memory in this process. Its scope is the identity of every call. */
export type Backend = { [Name in ToolName]: (input: Input<Name>) => Promise<Output<Name> | undefined> };

export type Parameters<Property = Field> = {
  type: "object";
  properties: Record<string, Property>;
  required: string[];
  additionalProperties: false;
};

export interface Reply {
  /** JSON, for the model to read. */
  content: string;
  isError: boolean;
}

/** A tool in no vendor's shape. */
export interface Tool {
  name: string;
  description: string;
  parameters: Parameters;
  /** Takes a model's arguments, as an object or as JSON. It never rejects: a failure is a reply that the model can act on. */
  run(given: unknown): Promise<Reply>;
}

export function toolFor<Name extends ToolName>(backend: Backend, operation: Name, name: string): Tool {
  const { description, fields: properties, required, defaults } = DECLARATIONS[operation];

  async function perform(given: unknown): Promise<object> {
    const values: object = Object(typeof given === "string" ? JSON.parse(given.trim() || "{}") : given);
    // The server would take a scope from the arguments too, so only the listed fields are passed on.
    const allowed = Object.entries(values).filter(([key, value]) => Object.hasOwn(properties, key) && value !== null);
    const result = await backend[operation]({ ...defaults, ...Object.fromEntries(allowed) } as Input<Name>);
    if (result === undefined) throw new Error("Memory could not do that just now.");
    return BRIEFS[operation](result);
  }

  return {
    name,
    description,
    parameters: { type: "object", properties, required, additionalProperties: false },
    run: (given) =>
      perform(given).then(
        (result) => ({ content: JSON.stringify(result), isError: false }),
        (error: unknown) => ({ content: JSON.stringify({ error: Object(error).message }), isError: true }),
      ),
  };
}

/** In OpenAI's strict mode every field is required, and an optional one is left out by being null. */
export function strictly({ properties, required }: Parameters): Parameters<Record<string, unknown>> {
  const nullable = Object.entries(properties).map(([key, field]) => [
    key,
    required.includes(key) ? field : { ...field, type: [field.type, "null"] },
  ]);
  const all = Object.keys(properties);
  return { type: "object", properties: Object.fromEntries(nullable), required: all, additionalProperties: false };
}
