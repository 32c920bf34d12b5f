import { z } from "zod";
import {
  defineOperation,
  keyInput,
  MAX_BATCH,
  MAX_TEXT_CHARS,
  narrowed,
  narrowedToWrite,
  type Operation,
  openScreen,
  perform,
  rememberMany,
  type Session,
  StillroomError,
  scopeInput,
  settingsOf,
} from "../memory/public.js";
import { NO_MODEL, openAsking } from "./asking.js";
import { chat } from "./chat.js";
import {
  declarationSchema,
  documentInput,
  EVERY_STEP,
  type Node,
  readDeclaration,
  readDocument,
} from "./declaration.js";
import { general } from "./general.js";
import { persona } from "./persona.js";
import { scratchpad } from "./scratchpad.js";
import { fillTemplate } from "./template.js";
import { type Values, valuesInput } from "./values.js";
import type { Behaviour, Item, Visit } from "./visit.js";

// The server keeps nothing of a run between calls: each brings the declaration and the run's values.

const BEHAVIOURS: Record<Node["type"], Behaviour> = { general, chat_history: chat, scratchpad, persona };

const declaration = documentInput.describe("YAML that lists memory nodes, such as an AgentForge cog.");
const runValues = {
  ctx: valuesInput.default({}).describe("The run's input."),
  state: valuesInput.default({}).describe("Each step's output so far, under the step's name."),
  persona: documentInput.optional().describe("A persona's YAML, with what is fixed under `static`."),
};
const stepInput = z.object({
  declaration,
  step: keyInput.describe("The step's name, as the declaration has it."),
  run: keyInput.optional().describe("Your own id for this pass through the workflow. A retry stores nothing twice."),
  ...runValues,
  useModel: z.boolean().default(true).describe("False applies the rules alone, even where a writer is configured."),
  ...scopeInput.shape,
});
const degraded = z.array(z.string());

const declare = defineOperation({
  summary: "Check a memory declaration, and show its nodes as they were understood. It stores nothing.",
  access: "read",
  input: z.object({ declaration }),
  output: declarationSchema,
  run: (_, input) => readDeclaration(input.declaration),
});

const before = defineOperation({
  summary: "Query the declared nodes that are due before a step of a workflow.",
  access: "read",
  input: stepInput,
  output: z.object({
    mem: z.record(z.string(), z.record(z.string(), z.unknown())).describe("What each of them found, by its id."),
    degraded,
  }),
  run: (session, input) =>
    visiting(narrowed(session, input), input, "queryBefore", async (visits) => {
      const found: [string, Values][] = [];
      for (const visit of visits) found.push([visit.node.id, await BEHAVIOURS[visit.node.type].query(visit)]);
      return { mem: Object.fromEntries(found) };
    }),
});

const after = defineOperation({
  summary: "Update the declared nodes that are due after a step of a workflow.",
  access: "write",
  input: stepInput.required({ run: true }),
  output: z.object({ stored: z.array(z.object({ node: z.string(), id: z.string(), outcome: z.string() })), degraded }),
  run(outer, input) {
    const session = narrowedToWrite(outer, input);
    return visiting(session, input, "updateAfter", async (visits) => {
      const planned: { node: string; item: Item }[] = [];
      for (const visit of visits) {
        const items = await BEHAVIOURS[visit.node.type].update(visit);
        refuseExcess(visit.node, items, MAX_BATCH - planned.length);
        planned.push(...items.map((item) => ({ node: visit.node.id, item })));
      }
      const { memories } = await perform(rememberMany, session, { items: planned.map(({ item }) => item) });
      for (const visit of visits) await BEHAVIOURS[visit.node.type].tidy?.(visit);
      return { stored: memories.map(({ id, outcome }, nth) => ({ node: planned[nth]?.node ?? "", id, outcome })) };
    });
  },
});

const fill = defineOperation({
  summary: "Fill a prompt's `{_mem.…}`, `{_ctx.…}` and `{_state.…}`. A section with an empty variable is left out.",
  access: "read",
  input: z.object({
    template: z
      .union([z.string(), z.array(z.string()), z.record(z.string(), z.string())])
      .describe("Sections, as a list or by name. Those of plain text are its paragraphs."),
    mem: valuesInput.default({}).describe("What `before` has returned in this run."),
    ...runValues,
  }),
  output: z.object({
    text: z.string(),
    omitted: z.array(z.string()).describe("Variables that were missing or empty."),
  }),
  run(_, { template, mem, ctx, state, persona = {} }) {
    const named = { _mem: mem, _ctx: ctx, _state: state, persona: readDocument(persona, "persona") };
    return fillTemplate(template, named, ctx, state);
  },
});

export const DECLARED = { declare, before, after, fill } satisfies Record<string, Operation>;

/** Hands `action` a visit for each node that is due at the step, and adds to its result whatever fell short. */
async function visiting<Result extends object>(
  session: Session,
  input: z.output<typeof stepInput>,
  moment: "queryBefore" | "updateAfter",
  action: (visits: Visit[]) => Promise<Result>,
): Promise<Result & { degraded: string[] }> {
  const { step, run, useModel } = input;
  const settings = settingsOf(session);
  const declaration = readDeclaration(input.declaration);
  const { steps, nodes } = declaration;
  if (steps.length > 0 && !steps.includes(step)) {
    const message = `step: the declaration has no agent "${step}". Known: ${steps.join(", ")}.`;
    throw new StillroomError("invalid_input", message, { field: "step" });
  }
  const persona = readDocument(input.persona ?? declaration.persona, "persona");
  const screen = await openScreen(settings);
  // Masked while each value still has its name, which is often all that shows it to be a secret.
  const [ctx, state] = [screen.metadata(input.ctx), screen.metadata(input.state)];
  const degraded = new Set<string>();
  const model = useModel ? await openAsking(settings, screen, degraded) : NO_MODEL;
  const shared = { session, declaration, step, run, ctx, state, persona, screen, model, degraded };
  const due = nodes.filter((node) => node[moment].includes(step) || node[moment].includes(EVERY_STEP));
  const result = await action(due.map((node) => ({ ...shared, node }))).finally(model.close);
  return { ...result, degraded: [...degraded] };
}

function refuseExcess({ id }: Node, items: readonly Item[], room: number): void {
  if (items.length <= room && items.every(({ text }) => text.length <= MAX_TEXT_CHARS)) return;
  const message = `state: a step may store ${MAX_BATCH} values of ${MAX_TEXT_CHARS} characters. Give "${id}" narrower update_keys.`;
  throw new StillroomError("too_large", message, { field: "state" });
}
