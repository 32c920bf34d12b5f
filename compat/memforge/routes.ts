import type { Operation } from "../../memory/public.js";
import { add } from "./add.js";
import { advisory } from "./advisory.js";
import { pullFromStore, pushToStore, syncState } from "./anthropic/bridge.js";
import { epistemic, explain, procedureOutcome, validity } from "./certainty.js";
import { clear, cold, restore } from "./cold.js";
import { consolidate } from "./consolidate.js";
import { cancelDream, createDream, dreamStatus, dreams } from "./dreams.js";
import { dedupEntities, entities, graph } from "./graph.js";
import { conflicts, health, resume, stats } from "./health.js";
import { hints } from "./hints.js";
import { metaReflect, procedures, reflect, reflections } from "./lessons.js";
import { activeRecall, feedback, query, timeline } from "./query.js";
import { sleep } from "./sleep.js";
import { exportAll, importAll } from "./transfer.js";

export const AGENT = "/memory/:agent_id";

/** `tool` is its name among the MCP tools, less `memforge_`. */
type Route = [method: "get" | "post", path: string, verb: Operation, tool?: string];

/** Each path is below `AGENT`. */
export const ROUTES: readonly Route[] = [
  ["post", "add", add, "add"],
  ["get", "query", query, "query"],
  ["get", "timeline", timeline, "timeline"],
  ["get", "entities", entities, "entities"],
  ["get", "graph", graph, "graph"],
  ["post", "reflect", reflect, "reflect"],
  ["get", "reflections", reflections, "reflections"],
  ["post", "consolidate", consolidate, "consolidate"],
  ["get", "procedures", procedures, "procedures"],
  ["post", "sleep", sleep, "sleep"],
  ["get", "health", health, "health"],
  ["get", "stats", stats, "stats"],
  ["post", "feedback", feedback, "feedback"],
  ["post", "meta-reflect", metaReflect, "meta_reflect"],
  ["post", "dedup-entities", dedupEntities, "dedup_entities"],
  ["post", "active-recall", activeRecall, "active_recall"],
  ["get", "cold", cold, "cold_search"],
  ["post", "restore", restore, "cold_restore"],
  ["post", "dreams", createDream, "dreams_create"],
  ["get", "dreams/:run_id", dreamStatus, "dreams_status"],
  ["get", "dreams", dreams, "dreams_list"],
  ["post", "dreams/:run_id/cancel", cancelDream, "dreams_cancel"],
  ["get", "sleep/advisory", advisory, "sleep_advisory"],
  ["get", "epistemic", epistemic, "epistemic_profile"],
  ["get", "explain", explain, "explain"],
  ["post", ":warm_id/validity", validity, "set_validity"],
  ["post", "procedures/:procedure_id/outcome", procedureOutcome, "record_procedure_outcome"],
  ["post", "anthropic/push", pushToStore, "anthropic_push"],
  ["post", "anthropic/pull", pullFromStore, "anthropic_pull"],
  ["get", "anthropic/sync-state", syncState, "anthropic_sync_state"],
  ["get", "resume", resume],
  ["get", "conflicts", conflicts],
  ["post", "hints", hints],
  ["post", "clear", clear],
  ["get", "export", exportAll],
  ["post", "import", importAll],
];

const SHARING =
  "Stillroom has no pools or roles. To share memories, give the agents one agent id, or export and import them.";
const CAUSES =
  "Stillroom keeps no causes and predicts nothing. `GET timeline` lists memories in the order that they happened.";
const PRINCIPLES =
  "Stillroom draws no principles or abstractions. `GET reflections` and `GET procedures` list what a model concluded.";

/** What each route that is refused answers. */
export const UNOFFERED: Record<string, string> = {
  "/pool/*": SHARING,
  [`${AGENT}/roles/*`]: SHARING,
  [`${AGENT}/causal/*`]: CAUSES,
  [`${AGENT}/predict/*`]: CAUSES,
  [`${AGENT}/principles/*`]: PRINCIPLES,
  [`${AGENT}/abstractions/*`]: PRINCIPLES,
  [`${AGENT}/bootstrap/*`]:
    "Stillroom does not seed one agent from another. `GET export` from one, and `POST import` to the other.",
  [`${AGENT}/drift/*`]:
    "Stillroom keeps no trend of drift. `GET health` gives the present rate of contradictions and staleness.",
  [`${AGENT}/namespaces/*`]:
    "Stillroom does not deprecate namespaces. `POST :id/validity` ends a memory at a time that you give.",
  "/v1/dreams/:id/archive": "Stillroom does not archive dreams. One that has ended is dropped after 30 days.",
};
