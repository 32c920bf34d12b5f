import { type Context, Hono } from "hono";
import { moment } from "../../memory/moments/moment.js";
import { perform } from "../../memory/operation.js";
import { messageOf, StillroomError } from "../../notes/errors.js";
import type { Environment } from "../../notes/paths.js";
import { projectOf } from "../../notes/project.js";
import { jsonBody } from "../../notes/request.js";
import { KEY_HEADER } from "../address.js";
import type { Reply } from "../hooks/agents/agent.js";
import { claudeCode } from "../hooks/agents/claude-code.js";
import { hookAgentNamed } from "../hooks/agents/table.js";
import { eventNamed, isMoment, isTurnedOff, type MomentEvent } from "../hooks/events.js";
import { DISABLE_HEADER, installationId } from "../hooks/post.js";
import { isOffFor, momentRequest } from "../hooks/request.js";
import { limitedBody } from "./app.js";
import { authenticator } from "./auth.js";
import type { Host } from "./host.js";

const SHUT_OUT = "Stillroom now needs a token, so it recalls nothing here. Run `stillroom connect claude-code` again.";

/** Hooks in an agent's own shapes. They are let in by the rule of every other route, and for the owner alone. */
export function hookRoutes(host: Host): Hono {
  const authenticate = authenticator(host);

  async function replyTo(context: Context, agent: string, env: Environment): Promise<Reply> {
    // The empty token stands for none. A hook names folders of this machine, which a token's holder may not probe.
    const session = await authenticate(context, "");
    const { paths } = host.indexes.settings;
    const event = momentOf(context);
    const input = hookAgentNamed(agent).read(event, { cwd: env.PWD, ...Object(await jsonBody(context)) }, env);
    if (!input || isOffFor(paths, input)) return {};
    const { name } = await projectOf(paths, input.startFolder);
    const { text, warning } = await perform(moment, session, momentRequest(event, agent, input, name));
    return { context: text, warning };
  }

  const routes = new Hono();
  routes.use(limitedBody());
  // From the command, which has the service's key.
  routes.post("/relay/:agent/:event", async (context) => {
    if (!context.req.header(KEY_HEADER)) throw new StillroomError("unauthorized", "Only `stillroom hook` calls this.");
    return context.json(await replyTo(context, context.req.param("agent"), context.req.query()));
  });
  // From Claude Code itself.
  routes.post("/:installation/claude-code/:event", async (context) => {
    const isOff = isTurnedOff({ STILLROOM_DISABLE: context.req.header(DISABLE_HEADER) });
    if (isOff || context.req.param("installation") !== installationId(host.indexes.settings.paths))
      return context.json({});
    return context.json(claudeCode.write(momentOf(context), await replyTo(context, "claude-code", {})) ?? {});
  });
  // The status is always 200, since Claude Code would show any other at every prompt and tool call.
  routes.onError((error, context) => {
    if (!(error instanceof StillroomError)) host.log.error(error);
    if (context.req.path.includes("/relay/")) return context.json({ error: { message: messageOf(error) } });
    const isShutOut = error instanceof StillroomError && error.code === "unauthorized";
    return context.json(isShutOut && context.req.path.endsWith("/prompt") ? { systemMessage: SHUT_OUT } : {});
  });
  return routes;
}

function momentOf(context: Context): MomentEvent {
  const event = eventNamed(context.req.param("event") ?? "");
  if (event && isMoment(event)) return event;
  throw new StillroomError("not_found", "The service takes no such hook.");
}
