import type { Happening } from "./events.js";
import type { Interpreter } from "./records.js";

/** Reports a kind of record, or a version, that a reader was not written for. Only a plain name is passed on. */
export function unknown(what: unknown): Happening {
  return { kind: "unknown", what: /^[\w$.-]{1,40}(?: \d{1,4})?$/.test(String(what)) ? String(what) : "other" };
}

/** Nothing up to the newest version that the reader knows. */
export function ifNewer(version: unknown, newestKnown: number): Happening[] {
  return typeof version === "number" && version > newestKnown ? [unknown(`version ${version}`)] : [];
}

/** Also reports each record whose `type` is not among these. They include the types that are passed over on purpose. */
export function knowing(types: readonly string[], interpret: Interpreter): Interpreter {
  return (record, turn) => {
    const { type } = record;
    const happened = interpret(record, turn);
    return typeof type !== "string" || types.includes(type) ? happened : [...happened, unknown(type)];
  };
}
