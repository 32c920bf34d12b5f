import type { Context } from "hono";
import { z } from "zod";
import { OPERATIONS, type Operations } from "../../mcp/operations.js";
import { type Operation, perform } from "../../memory/operation.js";
import { jsonBody, requestFields } from "../../notes/request.js";
import type { App } from "./host.js";
import { openApiDocument, type Route } from "./openapi.js";

type ApiRoute = Route & { operation: Operation };

const route = (method: Route["method"], path: string, name: keyof Operations, id: string = name): ApiRoute => ({
  method,
  path: `/api/v1/${path}`,
  id,
  name,
  operation: OPERATIONS[name],
});

/** Each operation at `POST /api/v1/<name>`, and the REST spellings of a few. */
export const ROUTES: readonly ApiRoute[] = [
  ...(Object.keys(OPERATIONS) as (keyof Operations)[]).map((name) => route("post", name, name)),
  route("post", "memories", "remember", "createMemory"),
  route("get", "memories", "listMemories", "readMemories"),
  route("get", "memories/{id}", "getMemory", "readMemory"),
  route("patch", "memories/{id}", "update", "patchMemory"),
  route("delete", "memories/{id}", "forget", "deleteMemory"),
];

export function mountApi(app: App): void {
  for (const { method, path, operation } of ROUTES) {
    // An id may be `collection/path`.
    app[method](path.replace("{id}", ":id{.+}"), async (context) => {
      const given = method === "get" || method === "delete" ? queryOf(context, operation) : await jsonBody(context);
      return Response.json(
        await perform(operation, context.var.session, { ...requestFields(given), ...context.req.param() }),
      );
    });
  }
  let document: object | undefined;
  app.get("/openapi.json", () => {
    document ??= openApiDocument(ROUTES);
    return Response.json(document);
  });
}

/** A query string has only text, so each value is read as its field's type. A list is a repeated key. */
function queryOf(context: Context, { input }: Operation): Record<string, unknown> {
  const read = (name: string, texts: string[]): unknown => {
    const field: unknown = input.shape[name];
    const readings = [texts.at(-1), texts, jsonOr(texts.at(-1))];
    return (field instanceof z.ZodType && readings.find((one) => field.safeParse(one).success)) || readings[2];
  };
  return Object.fromEntries(Object.entries(context.req.queries()).map(([name, texts]) => [name, read(name, texts)]));
}

function jsonOr(text = ""): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
