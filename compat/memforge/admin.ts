import type { Handler } from "hono";
import { z } from "zod";
import {
  jsonBody,
  parseInput,
  perform,
  reload,
  type Session,
  StillroomError,
  settingsOf,
} from "../../memory/public.js";
import type { Server } from "../dialect.js";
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

/** By state folder. They last until the next plain reload, or until the server stops. */
const overridden = new Map<string, Record<string, string | undefined>>();

/** The keys that have a value: an override's, else the environment's. */
export function configOf(session: Session): Map<(typeof KEYS)[number], string> {
  const { env, paths } = settingsOf(session);
  const values = { ...env, ...overridden.get(paths.state) };
  return new Map(KEYS.flatMap((key) => (values[key] ? [[key, values[key]]] : [])));
}

/** `POST /admin/config/reload`, which has a token of its own. */
export function reloader(server: Server): Handler {
  const { env, paths } = server.settings;
  overridden.delete(paths.state);
  const token = env.ADMIN_TOKEN?.trim();
  const authenticate = token && server.authenticator([token]);
  return async (context) => {
    if (!authenticate) throw new StillroomError("forbidden", "Set ADMIN_TOKEN to use this route.");
    const session = await authenticate(context);
    const { overrides } = parseInput(reloadInput, await jsonBody(context));
    const before = configOf(session);
    await perform(reload, session, {});
    overridden.set(paths.state, overrides ? { ...overridden.get(paths.state), ...overrides } : {});
    const after = configOf(session);
    const changed = KEYS.filter((key) => before.get(key) !== after.get(key));
    return context.json({
      ok: true,
      data: { reloaded_at: new Date().toISOString(), changed, active: [...after.keys()] },
    });
  };
}
