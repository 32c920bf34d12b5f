import { readFileSync, statSync } from "node:fs";
import { closest, distance } from "fastest-levenshtein";
import { parse } from "yaml";
import { z } from "zod";
import { messageOf, StillroomError } from "../errors.js";
import { LIMITS } from "../limits.js";
import { decodeOrRefuse, withoutLoneReturns } from "../text.js";

/** Reads a YAML file through its schema. An absent file is an empty one; any fault is one line that names the key. */
export function readYamlFile<Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> {
  try {
    const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    if (size > LIMITS.settingsBytes) throw new Error(`it is larger than ${LIMITS.settingsBytes} bytes`);
    const text = size === 0 ? "" : decodeOrRefuse(readFileSync(path), "the file");
    const data = parseYaml(withoutLoneReturns(text));
    const result = schema.safeParse(respell(data ?? {}, schema, []));
    if (result.success) return result.data;
    const [issue] = result.error.issues;
    throw new Error(`${issue?.path.join(".") || "the top level"}: ${issue?.message}`);
  } catch (cause) {
    const reason = messageOf(cause).replace(/:?\n.*/s, "");
    throw new StillroomError("invalid_settings", `${path}: ${reason}`, { cause });
  }
}

/** A no-break space comes with text that is copied from a web page, and YAML's own message never names it. */
function parseYaml(text: string): unknown {
  const line = text.split("\n").findIndex((one) => /^ *\u00A0|^ *[\w-]+:\u00A0/.test(one));
  try {
    return parse(text, { maxAliasCount: LIMITS.yamlAliases, logLevel: "error" });
  } catch (cause) {
    if (line < 0) throw cause;
    throw new Error(`line ${line + 1} has a no-break space where YAML needs a plain one`, { cause });
  }
}

const bare = (key: string): string => key.toLowerCase().replace(/[-_ ]/g, "");

/** Gives each key the schema's spelling, so that `Max_Tokens` is `maxTokens`. A key with no value is unset. */
function respell(value: unknown, schema: z.core.$ZodType, trail: string[]): unknown {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault) {
    return respell(value, schema.unwrap(), trail);
  }
  if (Array.isArray(value)) {
    return schema instanceof z.ZodArray ? value.map((item) => respell(item, schema.element, trail)) : value;
  }
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  if (schema instanceof z.ZodRecord) {
    return Object.fromEntries(entries.map(([key, item]) => [key, respell(item, schema.valueType, [...trail, key])]));
  }
  if (!(schema instanceof z.ZodObject)) return value;
  const known = Object.keys(schema.shape);
  return Object.fromEntries(
    entries.map(([typed, item]) => {
      const key = known.find((name) => bare(name) === bare(typed));
      if (key) return [key, respell(item, schema.shape[key], [...trail, key])];
      if (schema.def.catchall) throw new Error(unknownKey(trail, typed, known));
      return [typed, item];
    }),
  );
}

function unknownKey(trail: string[], typed: string, known: string[]): string {
  const nearest = closest(typed, known) ?? "";
  const hint = distance(bare(typed), bare(nearest)) <= 3 ? `Did you mean "${nearest}"?` : `Known: ${known.join(", ")}.`;
  return `"${[...trail, typed].join(".")}" is not a setting. ${hint}`;
}
