import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { etag } from "hono/etag";
import { secureHeaders } from "hono/secure-headers";
import { getMimeType } from "hono/utils/mime";
import { StillroomError, unlessMissing } from "../../notes/errors.js";
import type { App } from "./host.js";

const PUBLIC = join(dirname(createRequire(import.meta.url).resolve("#package")), "dist/dashboard");
const [SELF, NONE] = [["'self'"], ["'none'"]];

const guarded = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    fontSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    // With no policy allowed, the browser refuses to parse any string as HTML.
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: NONE,
  },
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
});

/** Serves the page at `/`. Its files hold nothing of the notes, so they may be mounted before any token is asked for. */
export function mountDashboard(app: App): void {
  app.get("/", guarded, etag(), () => fileReply("index.html"));
  app.get("/assets/:name{[a-z-]+\\.[a-z0-9]+}", guarded, etag(), (context) => fileReply(context.req.param("name")));
}

async function fileReply(name: string): Promise<Response> {
  const bytes = await unlessMissing(readFile(join(PUBLIC, name)));
  if (!bytes) throw new StillroomError("not_found", "The dashboard has no such file. `npm run build` makes its files.");
  return new Response(bytes, { headers: { "content-type": getMimeType(name) ?? "", "cache-control": "no-cache" } });
}
