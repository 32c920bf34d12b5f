import { z } from "zod";
import type { Operation } from "../../memory/operation.js";
import { VERSION } from "../../notes/version.js";
import { errorSchema } from "./errors.js";

/** An operation at one method and path. A GET or DELETE takes its input from the query string. */
export interface Route {
  method: "get" | "post" | "patch" | "delete";
  path: string;
  /** Unique among the routes. */
  id: string;
  /** The operation's own name. */
  name: string;
  operation: Pick<Operation, "summary" | "access"> & { input: z.ZodType; output: z.ZodType };
}

type Schema = z.core.JSONSchema.JSONSchema;

const json = (name: string): object => ({ "application/json": { schema: { $ref: `#/components/schemas/${name}` } } });

/** OpenAPI 3.1, from the very schemas that check each request. */
export function openApiDocument(
  routes: readonly Route[],
  { title = "Stillroom", error = errorSchema }: { title?: string; error?: z.ZodType } = {},
): object {
  const schemas: Record<string, Schema> = { Error: schemaOf("Error", error, "output") };
  const paths: Record<string, Record<string, object>> = {};
  for (const { method, path, id, name, operation } of routes) {
    const [input, output] = [`${name}Input`, `${name}Result`];
    schemas[input] ??= schemaOf(input, operation.input, "input");
    schemas[output] ??= schemaOf(output, operation.output, "output");
    const hasBody = method === "post" || method === "patch";
    const fields = Object.entries(schemas[input].properties ?? {});
    const parameters = fields.flatMap(([field, schema]): object[] => {
      if (path.includes(`{${field}}`)) return [{ name: field, in: "path", required: true, schema }];
      const isObject = typeof schema === "object" && schema.type === "object";
      const shape = isObject ? { content: { "application/json": { schema } } } : { schema };
      return hasBody ? [] : [{ name: field, in: "query", ...shape }];
    });
    paths[path] = {
      ...paths[path],
      [method]: {
        operationId: id,
        summary: operation.summary,
        tags: [operation.access],
        parameters,
        requestBody: hasBody ? { required: Boolean(schemas[input].required?.length), content: json(input) } : undefined,
        responses: {
          200: { description: "Done.", content: json(output) },
          default: { description: "Refused or failed. A 429 has `Retry-After`.", content: json("Error") },
        },
      },
    };
  }
  return {
    openapi: "3.1.0",
    info: { title, version: VERSION, description: "Long-term memory for AI agents." },
    security: [{}, { token: [] }],
    paths,
    components: { schemas, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  };
}

/** A schema that refers to itself does so from its own root, which in the document lies under its name. */
function schemaOf(name: string, schema: z.ZodType, io: "input" | "output"): Schema {
  const { $schema: _, ...own } = z.toJSONSchema(schema, { io, unrepresentable: "any" });
  return JSON.parse(JSON.stringify(own).replaceAll('"$ref":"#', `"$ref":"#/components/schemas/${name}`));
}
