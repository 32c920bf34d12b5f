import { z } from "zod";
import { mayRead, narrowed, narrowedToWrite, seesAll, tokenOf } from "../../access/caller.js";
import { putBack } from "../archive/bring-back.js";
import type { DepartedNote } from "../archive/departed.js";
import { searchArchived as findArchived } from "../archive/search.js";
import { limitInput, queryInput, scopeInput } from "../inputs.js";
import { idInput, refuseIfShared } from "../memory.js";
import { defineOperation } from "../operation.js";
import { transactAs } from "../writing.js";
import { liveOrDeparted } from "./find.js";
import { pickVersion, shaInput, versionsFor } from "./versions.js";

const hitSchema = z.object({
  id: z.string().describe("What `bringBack` and `versions` take."),
  path: z.string().describe("Where it lay."),
  file: z.string(),
  collection: z.string(),
  title: z.string(),
  line: z.int(),
  text: z.string().describe("Its best line."),
  score: z.number().optional().describe("Where the best hit has 1. A scoped token is given none."),
  state: z.enum(["expired", "deleted"]),
  sha: z.string(),
  tier: z.string().optional(),
  createdAt: z.string().optional(),
});

export const searchArchived = defineOperation({
  summary: "Find, by keyword, notes that expired or were deleted, best first.",
  access: "read",
  input: z.object({
    query: queryInput.describe("The words to look for."),
    ...scopeInput.shape,
    limit: limitInput(10, 500),
  }),
  output: z.object({ hits: z.array(hitSchema), degraded: z.array(z.string()) }),
  async run(outer, input) {
    const { indexes, caller } = narrowed(outer, input);
    const allowed = new Map<string, DepartedNote>();
    const allows = (note: DepartedNote): boolean => {
      if (!mayRead(caller, note.scope) || indexes.metadata.standing(note.key).forgotten) return false;
      allowed.set(note.sha, note);
      return true;
    };
    const mutedIn = ({ key }: DepartedNote): string[] => indexes.metadata.standing(key).muted;
    const found = await findArchived(indexes.settings, input.query, input.limit, allows, mutedIn);
    const isOwner = seesAll(tokenOf(caller));
    // A score would depend on how common its words are in other scopes.
    const hits = found.hits.map(({ score, ...hit }) => {
      const note = allowed.get(hit.sha);
      return {
        ...hit,
        score: isOwner ? score : undefined,
        id: note?.key ?? hit.file,
        tier: note?.tier,
        createdAt: note?.createdAt ?? note?.created,
      };
    });
    return { hits, degraded: isOwner ? found.degraded : [] };
  },
});

export const bringBack = defineOperation({
  summary: "Put an expired, deleted or forgotten note back into recall, or take a note back to an earlier version.",
  access: "write",
  input: z.object({
    id: idInput.describe("Its id, path or `collection/path`."),
    version: shaInput.optional().describe("A `sha` from `versions`, or its first six digits or more."),
    ...scopeInput.shape,
  }),
  output: z.object({
    id: z.string(),
    path: z.string(),
    changed: z.boolean().describe("False if it was there already."),
    remark: z.string().optional(),
  }),
  async run(outer, input) {
    const session = narrowedToWrite(outer, input);
    const note = await liveOrDeparted(session, input.id);
    refuseIfShared(session, note);
    const shas = input.version ? (await versionsFor(session, note)).flatMap(({ sha }) => sha ?? []) : [];
    const version = input.version && pickVersion(shas, input.version, "version");
    return { id: note.key, ...(await transactAs(session, (tx) => putBack(tx, note, version))) };
  },
});
