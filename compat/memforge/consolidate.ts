import { z } from "zod";
import { consolidate as moveEvents, notesIn, perform, summarise } from "../../memory/public.js";
import { configOf } from "./admin.js";
import { namespaceInput, verb } from "./request.js";
import { idOf } from "./rows.js";
import { destination, HOT, inNamespace, ofAgent } from "./tiers.js";

/** MemForge embeds before it replies, and its clients query at once. */
const EMBED_SECONDS = 10;

export const consolidate = verb(
  "write",
  "Move every hot event to the warm tier, where a query finds it. `summarize` adds summaries that cite them.",
  { mode: z.enum(["concat", "summarize"]).optional(), target_namespace: namespaceInput.optional() },
  async (outer, input) => {
    const config = configOf(outer);
    const { agent_id, mode = config.get("CONSOLIDATION_MODE") } = input;
    const { target_namespace: target = config.get("WARM_CONSOLIDATION_TARGET") } = input;
    const session = inNamespace(outer, input);
    const events = notesIn(session, { where: HOT }, { order: "oldest" }).map(({ key }) => key);
    const into = target ? destination(outer, target) : undefined;
    const { run, moved } = await perform(moveEvents, session, { into, waitSeconds: EMBED_SECONDS });
    const { written = 0, problem } =
      mode === "summarize" && moved > 0 ? await summarise(ofAgent(outer, { agent_id }), events) : {};
    return {
      run_id: idOf(run),
      agent_id,
      hot_rows_processed: moved,
      warm_rows_created: moved + written,
      consolidation_mode: written > 0 ? "summarize" : "concat",
      status: "complete",
      notice: problem && `The events were kept as they are. ${problem}`,
    };
  },
);
