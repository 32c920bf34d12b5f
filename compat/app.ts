import { Hono } from "hono";
import { StillroomError } from "../memory/public.js";
import { type App, type Host, limitedBody, sameSiteOnly } from "../services/http/app.js";
import { authenticator } from "../services/http/auth.js";
import { STATUS_FOR } from "../services/http/errors.js";
import type { Dialect } from "./dialect.js";

const UNOFFERED = "Stillroom does not offer this. docs/compatibility.md says what to use in its place.";

/** A dialect's routes, behind the guards of our own API. */
export function dialectApp(dialect: Dialect, host: Host): App {
  const { refuse, tokenHeader, keysVariable = "", unoffered = [] } = dialect;
  const app: App = new Hono({ strict: false });
  app.onError((error, context) => {
    if (error instanceof StillroomError) {
      return refuse(context, { status: STATUS_FOR[error.code], message: error.message, error });
    }
    host.log.error(error);
    return refuse(context, { status: 500, message: "Stillroom failed. Its log says why.", error });
  });
  app.notFound((context) => refuse(context, { status: 404, message: "There is no such route." }));
  app.use(sameSiteOnly(host.indexes));
  dialect.mountOpen?.(app, host);
  const keys = host.indexes.settings.env[keysVariable]?.split(",").flatMap((key) => key.trim() || []);
  const authenticate = dialect.authenticator?.(host) ?? authenticator(host, keys);
  app.use(async (context, next) => {
    context.set("session", await authenticate(context, (tokenHeader && context.req.header(tokenHeader)) || undefined));
    await next();
  }, limitedBody());
  dialect.mount(app, host);
  for (const path of unoffered) app.all(path, (context) => refuse(context, { status: 501, message: UNOFFERED }));
  return app;
}
