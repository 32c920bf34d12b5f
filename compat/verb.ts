import { z } from "zod";
import { authorised, defineOperation, type Operation, type Session, StillroomError } from "../memory/public.js";

/** One thing that a dialect can do, for its route and its tool alike. It takes the request as it came. */
export interface Verb<Reply> {
  (session: Session, given: unknown): Promise<Reply>;
  access: Operation["access"];
  input: z.ZodType;
}

/** A bad request is an `invalid_input` error whose cause is the ZodError, with every fault in it. */
export function verb<Input extends z.ZodType, Reply>(
  access: Operation["access"],
  input: Input,
  run: (session: Session, input: z.output<Input>) => Promise<Reply>,
): Verb<Reply> {
  const call = async (session: Session, given: unknown): Promise<Reply> => {
    const checked = parsed(input, given);
    const operation = { summary: "", access, input: z.object({}), output: z.custom<Reply>() };
    return authorised(defineOperation({ ...operation, run: () => run(session, checked) }), session, {});
  };
  return Object.assign(call, { access, input });
}

/** `place` leads the name of a field at fault, for an item of a batch. */
export function parsed<Input extends z.ZodType>(input: Input, given: unknown, place = ""): z.output<Input> {
  const { data, error } = input.safeParse(given);
  if (!error) return data;
  const [{ path = [], message = "" } = {}] = error.issues;
  const field = place + path.join(".") || undefined;
  throw new StillroomError("invalid_input", `${field ?? "The request"}: ${message}`, {
    field,
    cause: place ? undefined : error,
  });
}
