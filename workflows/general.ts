import { StillroomError } from "../memory/public.js";
import { NodeNotes, oldestFirst, recordOf } from "./node-notes.js";
import { markdownOf } from "./values.js";
import { type Behaviour, chosen, joinLeaves, valueFor } from "./visit.js";

const RESULTS = 5;

/** Keeps each chosen value as a note, and brings back those that bear on the query's values. */
export const general: Behaviour = {
  async query(visit) {
    const found = await new NodeNotes(visit, "document").find(joinLeaves(chosen(visit, visit.node.queryKeys)), RESULTS);
    return { readable: markdownOf(oldestFirst(found).map(recordOf)), raw: found.map(recordOf) };
  },

  update(visit) {
    const { id, updateKeys } = visit.node;
    const missing = updateKeys.find((key) => valueFor(visit, key) === undefined);
    if (missing) {
      const message = `state: the node "${id}" stores "${missing}", which is in neither ctx nor state.`;
      throw new StillroomError("invalid_input", message, { field: "state" });
    }
    const notes = new NodeNotes(visit, "document");
    return chosen(visit, updateKeys).map(({ key, text }) => notes.once(text, "note", { key }));
  },
};
