import { Hono } from "hono";
import { moment } from "../../memory/moments/moment.js";
import { perform } from "../../memory/operation.js";
import { StillroomError } from "../../notes/errors.js";
import { projectOf } from "../../notes/project.js";
import { jsonBody } from "../../notes/request.js";
import type { Payload } from "../hooks/agents/agent.js";
import { hookAgentNamed } from "../hooks/agents/table.js";
import { eventNamed, isMoment, isTurnedOff } from "../hooks/events.js";
import { DISABLE_HEADER, installationId } from "../hooks/post.js";
import { isPausedFor, momentRequest } from "../hooks/request.js";
import { type Host, limitedBody } from "./app.js";
import { authenticator } from "./auth.js";

/**
 * Hooks that an agent posts. They are let in by the rule of every other route, and only for the owner, since they name
 * folders of this machine. The status is always 200: the agent would show any other at every prompt and tool call.
 */
export function hookRoutes(host: Host): Hono {
  const authenticate = authenticator(host);
  const routes = new Hono();
  routes.onError((error, context) => {
    if (!(error instanceof StillroomError)) host.log.error(error);
    const isShutOut = error instanceof StillroomError && error.code === "unauthorized";
    const systemMessage = "Stillroom now needs a token, so it recalls nothing here. Run `stillroom connect` again.";
    return context.json(isShutOut && context.req.path.endsWith("/prompt") ? { systemMessage } : {});
  });
  routes.post("/:installation/:agent{claude-code}/:event", limitedBody(), async (context) => {
    const { paths } = host.indexes.settings;
    const event = eventNamed(context.req.param("event"));
    const isOff = isTurnedOff({ STILLROOM_DISABLE: context.req.header(DISABLE_HEADER) });
    const isOurs = context.req.param("installation") === installationId(paths);
    if (isOff || !isOurs || !event || !isMoment(event)) return context.json({});

    // An empty token stands for none, so a token that confines its holder is not accepted here.
    const session = await authenticate(context, "");
    const agent = hookAgentNamed(context.req.param("agent"));
    const input = agent.read(event, Object(await jsonBody(context)) as Payload, {});
    if (!input || isPausedFor(paths, input)) return context.json({});
    const { name } = await projectOf(paths, input.startFolder);
    const { text, warning } = await perform(moment, session, momentRequest(event, input, name));
    return context.json(agent.write(event, { context: text, warning }) ?? {});
  });
  return routes;
}
