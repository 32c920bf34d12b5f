import type { Handler } from "hono";
import { z } from "zod";
import {
  type Environment,
  hasWriter,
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

const ACTING = ["WARM_CONSOLIDATION_TARGET", "CONSOLIDATION_MODE", "ENABLE_LLM_INGEST", "TEMPORAL_DECAY_RATE"] as const;
/** They tune parts of MemForge that Stillroom does not have. They are taken, and reported as ignored. */
const IGNORED = [
  "CONSOLIDATION_THRESHOLD",
  "CONSOLIDATION_BATCH_SIZE",
  "CONSOLIDATION_INNER_BATCH_SIZE",
  "ENABLE_LLM_RERANK",
  "TEMPORAL_PROXIMITY_DAYS",
  "KEYWORD_OVERLAP_BOOST",
] as const;
const KEYS = [...ACTING, ...IGNORED];

type Key = (typeof ACTING)[number];

const reloadInput = z.object({
  overrides: z
    .partialRecord(z.enum(KEYS), z.string().max(256))
    .refine(({ WARM_CONSOLIDATION_TARGET: target }) => !target || namespaceInput.safeParse(target).success, {
      error: "WARM_CONSOLIDATION_TARGET must be a namespace",
    })
    .optional(),
});

/** Whether a value makes any difference, on a server with a language model or without. */
const ACTS: Record<Key, (value: string, hasModel: boolean) => boolean> = {
  WARM_CONSOLIDATION_TARGET: () => true,
  CONSOLIDATION_MODE: (mode, hasModel) => mode === "summarize" && hasModel,
  ENABLE_LLM_INGEST: (flag, hasModel) => flag === "true" && hasModel,
  TEMPORAL_DECAY_RATE: (rate) => Number(rate) > 0,
};

/** By state folder. They last until the next plain reload, or until the server stops. */
const overridden = new Map<string, Record<string, string | undefined>>();

function valuesFor(session: Session): Environment {
  const { env, paths } = settingsOf(session);
  return { ...env, ...overridden.get(paths.state) };
}

/** The keys that take effect, each with an override's value, else the environment's. */
export function configOf(session: Session): Map<Key, string> {
  const values = valuesFor(session);
  const hasModel = hasWriter(session);
  return new Map(
    ACTING.flatMap((key) => (values[key] && ACTS[key](values[key], hasModel) ? [[key, values[key]]] : [])),
  );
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
    const changed = ACTING.filter((key) => before.get(key) !== after.get(key));
    const active: string[] = [...after.keys()];
    const ignored = KEYS.filter((key) => valuesFor(session)[key] && !active.includes(key));
    return context.json({
      ok: true,
      data: { reloaded_at: new Date().toISOString(), changed, active, ignored },
    });
  };
}
