import { type Condition, type Memory, metadataFacet } from "../memory/public.js";
import { NodeNotes, oldestFirst } from "./node-notes.js";
import { proseOf, type Values, valueAt } from "./values.js";
import { type Behaviour, chosen, joinLeaves, type Visit } from "./visit.js";

const MAX_RELEVANT = 200;

/** Keeps each run as a turn of two messages, and brings back the latest and, apart from those, the most relevant. */
export const chat: Behaviour = {
  async query(visit) {
    const { recentMessages, relevantMessages } = visit.declaration;
    const notes = new NodeNotes(visit, "message");
    const earlier: Condition[] = visit.run ? [{ not: metadataFacet("turn_id", visit.screen.text(visit.run)) }] : [];
    const recent = await notes.latest(recentMessages || undefined, ...earlier);
    const older: Condition = { not: { field: "time", from: recent[0]?.createdAt } };
    const relevant = await notes.find(inputOf(visit), Math.min(relevantMessages, MAX_RELEVANT), older, ...earlier);
    return { history: recent.map(messageOf), relevant: oldestFirst(relevant).map(messageOf) };
  },

  update(visit) {
    const notes = new NodeNotes(visit, "message");
    const messages = Object.entries({ user: inputOf(visit), assistant: replyOf(visit) }).filter(([, text]) => text);
    return messages.map(([role, text]) =>
      notes.item({
        text,
        kind: "episode",
        externalId: notes.key(role, visit.run),
        metadata: { role, turn_id: visit.run },
      }),
    );
  },
};

function inputOf(visit: Visit): string {
  const { queryKeys } = visit.node;
  return queryKeys.length > 0 ? joinLeaves(chosen(visit, queryKeys)) : proseOf(visit.ctx);
}

function replyOf(visit: Visit): string {
  const { node, declaration, state, step } = visit;
  if (node.updateKeys.length > 0) return joinLeaves(chosen(visit, node.updateKeys));
  const key = Object.hasOwn(declaration.results, step) ? declaration.results[step] : undefined;
  return proseOf(valueAt(key ?? step, state, state[step]) ?? state[step]);
}

function messageOf({ metadata: { role }, text, createdAt }: Memory): Values {
  return { role, text, timestamp: createdAt };
}
