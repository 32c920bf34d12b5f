import { z } from "zod";
import { isMapping, keyInput } from "../../memory/public.js";

/** A request's fields. Its client sends null for what is unset, and its server takes empty text the same way. */
export function request<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const isSet = ([, value]: [string, unknown]): boolean =>
    typeof value === "string" ? value.trim() !== "" : value !== null;
  const withoutUnset = (given: unknown): unknown =>
    isMapping(given) ? Object.fromEntries(Object.entries(given).filter(isSet)) : given;
  return z.preprocess(withoutUnset, z.object(shape));
}

export const number = z.preprocess((given) => (typeof given === "string" ? Number(given) : given), z.number());

/** A number that is brought into range, not refused. */
export function within(fallback: number, least: number, most: number): z.ZodType<number> {
  return number.default(fallback).transform((value) => Math.min(most, Math.max(least, value)));
}

export function count(fallback: number, most: number): z.ZodType<number> {
  return within(fallback, 1, most).transform(Math.floor);
}

export const flag = z.union([z.boolean(), z.number().transform(Boolean), z.stringbool()]);

/** A name or key. A number will do. */
export const name = z.preprocess(
  (given) => (typeof given === "number" || typeof given === "string" ? String(given).trim() : given),
  keyInput,
);

export const identityFields = { agent_id: name.optional(), user_id: name.optional() };

export type Identity = z.output<z.ZodObject<typeof identityFields>>;
