import type { Handler } from "hono";
import { z } from "zod";
import { type Indexes, parseInput, perform, reload, StillroomError } from "../../memory/public.js";
import type { Host } from "../../services/http/app.js";
import { authenticator } from "../../services/http/auth.js";
import { jsonBody } from "../../services/http/errors.js";
import { namespaceInput } from "./request.js";

/** As in MemForge, only the first takes effect. */
const KEYS = [
  "WARM_CONSOLIDATION_TARGET",
  "CONSOLIDATION_MODE",
  "CONSOLIDATION_THRESHOLD",
  "CONSOLIDATION_BATCH_SIZE",
  "CONSOLIDATION_INNER_BATCH_SIZE",
  "ENABLE_LLM_RERANK",
  "ENABLE_LLM_INGEST",
  "TEMPORAL_DECAY_RATE",
  "TEMPORAL_PROXIMITY_DAYS",
  "KEYWORD_OVERLAP_BOOST",
] as const;

const reloadInput = z.object({
  overrides: z
    .partialRecord(z.enum(KEYS), z.string().max(256))
    .refine(({ WARM_CONSOLIDATION_TARGET: target }) => !target || namespaceInput.safeParse(target).success, {
      error: "WARM_CONSOLIDATION_TARGET must be a namespace",
    })
    .optional(),
});

/** They last until the next plain reload, or until the server stops. */
const overridden = new WeakMap<Indexes, Record<string, string | undefined>>();

/** The keys that have a value: an override's, else the environment's. */
export function configOf(indexes: Indexes): Map<(typeof KEYS)[number], string> {
  const values = { ...indexes.settings.env, ...overridden.get(indexes) };
  return new Map(KEYS.flatMap((key) => (values[key] ? [[key, values[key]]] : [])));
}

/** `POST /admin/config/reload`, which has a token of its own. */
export function reloader(host: Host): Handler {
  const { indexes } = host;
  const token = indexes.settings.env.ADMIN_TOKEN?.trim();
  const authenticate = token && authenticator(host, [token]);
  return async (context) => {
    if (!authenticate) throw new StillroomError("forbidden", "Set ADMIN_TOKEN to use this route.");
    const session = await authenticate(context);
    const { overrides } = parseInput(reloadInput, await jsonBody(context));
    const before = configOf(indexes);
    await perform(reload, session, {});
    overridden.set(indexes, overrides ? { ...overridden.get(indexes), ...overrides } : {});
    const after = configOf(indexes);
    const changed = KEYS.filter((key) => before.get(key) !== after.get(key));
    return context.json({
      ok: true,
      data: { reloaded_at: new Date().toISOString(), changed, active: [...after.keys()] },
    });
  };
}
