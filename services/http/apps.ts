import { query } from "../../mcp/qmd/query.js";
import { SERVERS, type ServerName } from "../../mcp/servers.js";
import { perform } from "../../memory/operation.js";
import { jsonBody } from "../../notes/request.js";
import { mountApi } from "./api.js";
import { createApp, mountMcp } from "./app.js";
import { mountDashboard } from "./dashboard.js";
import { hookRoutes } from "./hooks.js";
import type { App, Host } from "./host.js";

/** Everything that one service answers. */
export function appOf(name: ServerName, host: Host): App {
  const app = createApp(host, SERVERS[name], (open) => {
    if (name !== "memory") return;
    // They let a caller in by themselves, so that a refusal too has the shape that the agent expects.
    open.route("/hooks", hookRoutes(host));
    mountDashboard(open);
  });
  if (name === "semantic") {
    app.post("/query", async (context) =>
      context.json(await perform(query, context.var.session, await jsonBody(context))),
    );
  }
  if (name === "memory") {
    mountApi(app);
    // One open port is then enough for another machine.
    for (const [other, tools] of Object.entries(SERVERS)) mountMcp(app, `/mcp/${other}`, tools, host.log);
  }
  return app;
}
