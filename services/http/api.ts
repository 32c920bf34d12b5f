import { type Operation, perform } from "../../memory/operation.js";
import { OPERATIONS } from "../../memory/operations.js";
import type { App } from "./app.js";
import { jsonBody } from "./errors.js";

/** Each operation at `POST /api/v1/<name>`. */
export function mountApi(app: App): void {
  for (const [name, operation] of Object.entries<Operation>(OPERATIONS)) {
    app.post(`/api/v1/${name}`, async (context) =>
      Response.json(await perform(operation, context.var.session, await jsonBody(context))),
    );
  }
}
