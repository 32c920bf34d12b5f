import { z } from "zod";
import { type Environment, type Operation, parseInput } from "../../memory/public.js";
import type { DialectTool, DialectTools } from "../dialect.js";
import { restore } from "./cold.js";
import { query } from "./query.js";
import { given, namespaceInput, sessionInput } from "./request.js";
import { ROUTES } from "./routes.js";

const VERBS: Record<string, Operation> = {
  ...Object.fromEntries(ROUTES.flatMap(([, , verb, tool]) => (tool ? [[tool, verb]] : []))),
  certainty: {
    ...query,
    summary: "Search the warm tier, keeping only memories that are as certain as `epistemic` says.",
  },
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
