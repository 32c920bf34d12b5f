import { ingest } from "./ingest.js";
import { compact, feedback, get, status, supersede } from "./lifecycle.js";
import { context, search } from "./search.js";

export const PREFIX = "/v1/memory";

/** Each is `POST /v1/memory/<name>`. */
export const ROUTES = { ingest, search, context, feedback, compact, get, status, supersede };
