import { SERVERS, type ServerName } from "../../mcp/servers.js";
import { perform } from "../../memory/operation.js";
import { query } from "../../memory/semantic-search.js";
import { mountApi } from "./api.js";
import { type App, createApp, type Host } from "./app.js";
import { jsonBody } from "./errors.js";

/** Everything that one service answers. */
export function appOf(name: ServerName, host: Host): App {
  const app = createApp(host, SERVERS[name]);
  if (name === "semantic") {
    app.post("/query", async (context) =>
      context.json(await perform(query, context.var.session, await jsonBody(context))),
    );
  }
  if (name === "memory") mountApi(app);
  return app;
}
