import { z } from "zod";
import { facet } from "../../indexers/filter.js";
import { keyInput, scopeInput, searchFilter } from "../inputs.js";
import { defineOperation, perform, type Session } from "../operation.js";
import { resume } from "../resume/resume.js";
import { context } from "../search.js";
import { asReference } from "./reference.js";
import { EVENTS, recordServing, type ServedItem, servingsTo } from "./served.js";
import { type Shown, shownIn } from "./shown.js";
import { triggerOf } from "./triggers.js";

const momentInput = z.object({
  event: z.enum(EVENTS),
  sessionId: keyInput.optional().describe("The agent's id for the session. Nothing is given to a session twice."),
  ...scopeInput.shape,
  cwd: z.string().max(4096).optional().describe("The working folder, against which a lesson's files are checked."),
  source: z.string().max(100).optional().describe("Why the session starts. After `compact` all is given afresh."),
  prompt: z.string().optional(),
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
    warning: z.string().optional().describe("For the person."),
  }),
  async run(session, input) {
    const { paths } = session.indexes.settings;
    const { event, sessionId, project, source } = input;
    const shown = shownIn(sessionId ? servingsTo(paths, sessionId) : []);
    const { text, items, warning } = await adviceFor(session, input, shown);
    if (sessionId && (text || source === "compact")) {
      const [time, startsAfresh] = [new Date().toISOString(), source === "compact"];
      recordServing(paths, { time, sessionId, scope: { project }, event, startsAfresh, chars: text.length, items });
    }
    return { text: text && asReference(text), warning };
  },
});

async function adviceFor(
  session: Session,
  input: MomentInput,
  shown: Shown,
): Promise<{ text: string; items: ServedItem[]; warning?: string }> {
  const { event, project, sessionId: exceptSession } = input;
  if (event === "session-start" || event === "subagent-start") {
    const { text, quoted, warning } = await perform(resume, session, { project, exceptSession, maxChars: 3700 });
    return { text, warning, items: quoted.map((note) => ({ note, why: "a rule" })) };
  }
  if (event === "prompt") {
    const gate = { rules: false, plain: true, minConfidence: 0.75, minShare: 0.8, maxChars: 900 };
    const query = input.prompt?.slice(0, 800);
    const { text, sources } = await perform(context, session, { query, project, exceptSession, ...gate });
    const items = sources.flatMap(({ id }) => (shown.notes.has(id) ? [] : { note: id, why: "matches the prompt" }));
    return { text: items.length > 0 ? text : "", items };
  }
  const { metadata } = session.indexes;
  const filter = searchFilter(session, { project });
  const named = { any: ["files", "commands", "errors"].map((key) => facet("field", key)) };
  const found = metadata.list({ ...filter, where: { all: [filter.where ?? [], named].flat() } }).flatMap((note) => {
    const why = !shown.notes.has(note.key) && triggerOf(note, input);
    return why ? { note: note.key, why, text: metadata.sections(note.row, 1)[0]?.passages[0]?.text } : [];
  });
  return { text: found.map(({ text }) => text).join("\n"), items: found.map(({ note, why }) => ({ note, why })) };
}
