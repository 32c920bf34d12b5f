import { z } from "zod";
import { StillroomError } from "../notes/errors.js";
import { isMapping } from "../notes/json.js";

const stemOf = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[_-]/g, "")
    .replace(/(?<=.)id$/, "");

/**
 * A request as its schema spells it: a null is a field left out, and `scope: {user}` is `user`. A field that is nearly a
 * known one, such as `userId`, is refused. Ignoring it would store or search without the scope that was meant.
 */
export function respelt({ shape }: z.ZodObject, given: unknown, place = ""): unknown {
  if (!isMapping(given)) return given;
  const has = (name: string): boolean => Object.hasOwn(shape, name);
  const isNested = has("user") && !has("scope") && isMapping(given.scope);
  const fields = Object.entries(isNested ? { ...Object(given.scope), ...given } : given).flatMap(([name, value]) => {
    const field: z.ZodType | undefined = has(name) ? shape[name] : undefined;
    if (field instanceof z.ZodArray && field.element instanceof z.ZodObject && Array.isArray(value)) {
      const { element } = field;
      return [[name, value.map((item, nth) => respelt(element, item, `${place}${name}.${nth}.`))]];
    }
    if (field) return value === null && !field.safeParse(null).success ? [] : [[name, value]];
    const meant = Object.keys(shape).find((known) => stemOf(known) === stemOf(name));
    if (meant === undefined || value === null) return [];
    throw new StillroomError("invalid_input", `${place}${name}: write it as ${meant}`, { field: place + name });
  });
  return Object.fromEntries(fields);
}
