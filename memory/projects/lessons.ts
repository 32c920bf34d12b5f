import { z } from "zod";
import { mayChange, narrowed } from "../../access/caller.js";
import { type Condition, PINNED, RULE, scopePart } from "../../indexers/filter.js";
import { withStatus } from "../../indexers/liveness.js";
import { replacementOf, replacementSchema } from "../browse/replacement.js";
import { limitInput, scopeInput } from "../inputs.js";
import { countIn, notesIn } from "../lookup.js";
import { memoriesOf, memorySchema, statementOf } from "../memory.js";
import { defineOperation } from "../operation.js";
import { ownRules } from "../search.js";

const lessonSchema = memorySchema.extend({
  ...replacementSchema.shape,
  statement: z.string().describe("Its first paragraph."),
  isRule: z.boolean().describe("It leads every session: it is pinned, an instruction or a preference."),
  mayChange: z.boolean().describe("Whether this caller may correct, pin or forget it."),
  editable: z.boolean().describe("It lies in one of Stillroom's own folders, so `update` may change it."),
});

export const lessons = defineOperation({
  summary:
    "List what a project has learnt: its pinned notes and rules, with those of no project, then its working notes.",
  access: "read",
  input: z.object({
    ...scopeInput.shape,
    rules: z.boolean().optional().describe("Only those that are `isRule`, or only those that are not."),
    limit: limitInput(50, 500),
  }),
  output: z.object({ lessons: z.array(lessonSchema), total: z.int() }),
  async run(outer, { limit, rules: wantsRules, ...given }) {
    const session = narrowed(outer, given);
    const { caller, indexes } = session;
    const { project } = caller.scope;
    const own = scopePart("project", project);
    const rules: Condition = { all: [RULE, ownRules(caller.scope), { any: [own, scopePart("project", undefined)] }] };
    const ruleGroups: Condition[] = [{ all: [rules, PINNED] }, { all: [rules, { not: PINNED }] }];
    const others: Condition = { all: [own, "tier:working", { not: rules }] };
    const groups = [...(wantsRules === false ? [] : ruleGroups), ...(wantsRules ? [] : [others])];
    const filters = groups.map((group) => ({ where: { all: [group, withStatus("active")] } }));
    const notes = filters.flatMap((filter) => notesIn(session, filter, { limit })).slice(0, limit);
    const memories = new Map((await memoriesOf(session, notes)).map((memory) => [memory.id, memory]));
    return {
      lessons: notes.flatMap(({ key, row, scope, folderTier }) => {
        const memory = memories.get(key);
        if (!memory) return [];
        return {
          ...memory,
          ...replacementOf(session, key),
          statement: statementOf(memory.text),
          isRule: indexes.metadata.passes(row, { where: rules }),
          mayChange: mayChange(caller, scope),
          editable: folderTier !== undefined,
        };
      }),
      total: filters.reduce((sum, filter) => sum + countIn(session, filter), 0),
    };
  },
});
