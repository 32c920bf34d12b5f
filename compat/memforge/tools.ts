import { z } from "zod";
import { type Environment, type Operation, parseInput } from "../../memory/public.js";
import type { DialectTool, DialectTools } from "../dialect.js";
import { add, consolidate } from "./add.js";
import { cold, restore } from "./cold.js";
import { cancelDream, createDream, dreamStatus, dreams } from "./dreams.js";
import { dedupEntities, entities, graph } from "./graph.js";
import { health, stats } from "./health.js";
import { metaReflect, procedures, reflect, reflections } from "./lessons.js";
import { activeRecall, feedback, query, timeline } from "./query.js";
import { given, namespaceInput, sessionInput } from "./request.js";
import { sleep } from "./sleep.js";

const VERBS: Record<string, Operation> = {
  ...{ add, query, timeline, entities, graph, reflect, reflections, consolidate, procedures, sleep, health, stats },
  ...{ feedback, meta_reflect: metaReflect, dedup_entities: dedupEntities, active_recall: activeRecall },
  ...{ cold_search: cold, cold_restore: restore },
  certainty: {
    ...query,
    summary: "Search the warm tier, keeping only memories that are as certain as `epistemic` says.",
  },
  ...{ dreams_create: createDream, dreams_status: dreamStatus, dreams_list: dreams, dreams_cancel: cancelDream },
};

const variablesInput = z.object({
  MEMFORGE_NAMESPACE: namespaceInput.optional(),
  MEMFORGE_SESSION_ID: sessionInput.optional(),
});

/** The variables stand in for the headers that MemForge's client would send. */
export function memforgeTools(env: Environment): DialectTools {
  const { MEMFORGE_NAMESPACE: namespace, MEMFORGE_SESSION_ID: session_id } = parseInput(variablesInput, given(env, ""));
  const toolOf = (verb: Operation): DialectTool => ({
    operation: {
      ...verb,
      run: (session, input) => verb.run(session, verb === restore ? input : { namespace, session_id, ...input }),
    },
    render: (result) => [JSON.stringify(result)],
  });
  return {
    name: "memforge",
    instructions: "Long-term memory for agents. Add events, consolidate them, then query.",
    tools: Object.fromEntries(Object.entries(VERBS).map(([name, verb]) => [`memforge_${name}`, toolOf(verb)])),
  };
}
