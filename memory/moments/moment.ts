import { z } from "zod";
import { narrowed, seesAll, tokenOf } from "../../access/caller.js";
import { facet } from "../../indexers/filter.js";
import { INSTRUCTION_FILES } from "../../notes/agents.js";
import { injectedCollections } from "../../notes/collections.js";
import { keyInput, scopeInput, searchFilter } from "../inputs.js";
import { defineOperation, type Session } from "../operation.js";
import { ownRules } from "../search.js";
import type { Advice, Setting } from "./advice.js";
import { Instructions } from "./instructions.js";
import { openingAdvice } from "./opening.js";
import { adviceOnPrompt } from "./prompt.js";
import { describeItems, itemSchema } from "./recalled.js";
import { asReference } from "./reference.js";
import { EVENTS, recordServing, servingsTo } from "./served.js";
import { shownIn } from "./shown.js";
import { adviceOnToolUse } from "./tool-use.js";
import { WorkingTree } from "./working-tree.js";

const momentInput = z.object({
  event: z.enum(EVENTS).describe("What is happening in the session."),
  sessionId: keyInput
    .optional()
    .describe("The agent's id for the session. Nothing is given to a session twice. With none, nothing is recorded."),
  ...scopeInput.shape,
  cwd: z.string().max(4096).optional().describe("The working folder, against which a lesson's files are checked."),
  instructionFiles: z
    .array(z.enum(INSTRUCTION_FILES))
    .max(INSTRUCTION_FILES.length)
    .optional()
    .describe("The agent loads the first of these that a folder has. What that file states is not given again."),
  source: z.string().max(100).optional().describe("Why the session starts. After `compact` all is given afresh."),
  afterStart: z
    .boolean()
    .optional()
    .describe("For a trial with no `sessionId`: leave out what a session is given at its start, as a hook would."),
  prompt: z.string().optional().describe("What the person sent."),
  command: z.string().optional().describe("That is about to run, or that failed."),
  files: z.array(z.string().max(4096)).max(1000).optional().describe("That are about to be edited."),
  error: z.string().optional().describe("What the failed command printed."),
});

type MomentInput = z.output<typeof momentInput>;

export const moment = defineOperation({
  summary: "What an agent should be told unasked at one moment of its session. Hooks call this.",
  access: "read",
  input: momentInput,
  output: z.object({
    text: z.string().describe("Ready for the agent, or empty."),
    items: z.array(itemSchema).describe("The notes that it draws on, and why."),
    warning: z.string().optional().describe("For the person."),
  }),
  async run(outer, input) {
    const session = narrowed(outer, input);
    const { paths } = session.indexes.settings;
    const { event, sessionId } = input;
    const startsAfresh = event === "session-start" && ["compact", "clear"].includes(input.source ?? "");
    const setting = settingOf(session, input);
    if (input.afterStart && !sessionId) {
      const opening = await openingAdvice(session, setting, { isSubagent: false, isCompacted: false });
      setting.shown = shownIn([{ event: "session-start", items: opening.items }]);
    }
    const { text: advice, items, warning } = await adviceFor(session, setting, input);
    const text = advice && asReference(advice);
    if (sessionId && (text || startsAfresh)) {
      const [time, { scope }] = [new Date().toISOString(), session.caller];
      recordServing(paths, { time, sessionId, scope, event, startsAfresh, chars: text.length, items });
    }
    return { text, items: describeItems(session, items), warning };
  },
});

export function settingOf(
  session: Session,
  input: Pick<MomentInput, "sessionId" | "cwd" | "instructionFiles">,
): Setting {
  const { sessionId, instructionFiles = ["CLAUDE.md", "AGENTS.md"] } = input;
  const { indexes, caller } = session;
  const { paths, collections } = indexes.settings;
  const searched = searchFilter(session, {});
  const injected = { any: injectedCollections(collections).map((name) => facet("collection", name)) };
  // A token's holder works on another machine, and may not probe this one's folders.
  const cwd = seesAll(tokenOf(caller)) ? input.cwd : undefined;
  return {
    indexes,
    filter: { ...searched, where: { all: [searched.where ?? [], injected, ownRules(caller.scope)].flat() } },
    sessionId,
    shown: shownIn(sessionId ? servingsTo(paths, sessionId) : []),
    cwd,
    instructions: new Instructions(new WorkingTree(cwd).folders, instructionFiles),
  };
}

async function adviceFor(
  session: Session,
  setting: Setting,
  input: MomentInput,
): Promise<Advice & { warning?: string }> {
  const { event, source, prompt = "", command, files, error = "" } = input;
  switch (event) {
    case "session-start":
    case "subagent-start":
      return openingAdvice(session, setting, {
        isSubagent: event === "subagent-start",
        isCompacted: source === "compact",
      });
    case "prompt":
      return adviceOnPrompt(setting, prompt);
    case "before-tool":
      return adviceOnToolUse(setting, { command, files });
    case "after-failure":
      return adviceOnToolUse(setting, { error });
  }
}
