import { z } from "zod";
import { authorised, type Operation, parseInput, requestFields, type Session, timeInput } from "../../memory/public.js";

export const agentInput = z.string().regex(/^[\w.@:=-]{1,256}$/, "give 1 to 256 letters, digits or _.@:=-");

const nameOf = (most: number): z.ZodString =>
  z
    .string()
    .max(most)
    .regex(/^[a-z0-9][\w-]*$/i, "give a letter or digit, then letters, digits, _ or -");

export const namespaceInput = nameOf(128);
export const sessionInput = nameOf(256);

/** A query string has only text, so numbers are read from it. One that is out of range is refused. */
export const countInput = (fallback: number, most: number, least = 1): z.ZodDefault<z.ZodCoercedNumber> =>
  z.coerce.number().int().min(least).max(most).default(fallback);

export const instantInput = timeInput.transform((time) => new Date(time).toISOString());

/** A number, or a string of digits. */
export const rowInput = z.union([z.int().min(0), z.string().regex(/^\d{1,19}$/)]).transform(Number);

const place = { agent_id: agentInput, namespace: namespaceInput.optional() };

export type Place = z.output<z.ZodObject<typeof place>>;

/** What a route and its tool both do. */
export type Verb<Shape extends z.ZodRawShape = z.ZodRawShape, Reply = unknown> = Operation<
  z.ZodObject<typeof place & Shape>,
  z.ZodType<Reply>
>;

/** Every verb takes an agent and a namespace, besides the fields of `shape`. */
export function verb<Shape extends z.ZodRawShape, Reply>(
  access: Operation["access"],
  summary: string,
  shape: Shape,
  run: (session: Session, input: z.output<z.ZodObject<typeof place & Shape>>) => Promise<Reply> | Reply,
): Verb<Shape, Reply> {
  return { summary, access, input: z.object({ ...place, ...shape }), output: z.custom<Reply>(), run };
}

/** A field that is null, or an empty query parameter, counts as not given. */
export function given(fields: unknown, blank: unknown = null): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(requestFields(fields)).filter(([, value]) => value !== blank && value !== undefined),
  );
}

export function act<Input extends z.ZodObject, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
  session: Session,
  input: object,
): Promise<z.output<Output>> {
  return authorised(operation, session, parseInput(operation.input, input));
}
