import {
  MAX_TEXT_CHARS,
  type Memory,
  oneLine,
  perform,
  rememberMany,
  settingsOf,
  shorten,
  withLock,
} from "../memory/public.js";
import { rewritten } from "./checked.js";
import { NodeNotes } from "./node-notes.js";
import { proseOf } from "./values.js";
import type { Behaviour } from "./visit.js";

const BLANK_PAD = "Nothing is on the scratchpad yet.";
const ENTRIES_PER_REWRITE = 10;
/** As many as one note may supersede. */
const MAX_ENTRIES = 100;
const PAD_CHARS = 4000;
const LINE_CHARS = 300;
const ENTRY_CHARS = 1200;

/** Logs each run's input and outputs, and every so often rewrites one page from the log. */
export const scratchpad: Behaviour = {
  async query(visit) {
    const [pad] = await new NodeNotes(visit, "pad").latest(1);
    const log = await new NodeNotes(visit, "log").latest(MAX_ENTRIES);
    return { readable: pad?.text ?? BLANK_PAD, log: log.map(({ text }) => text) };
  },

  update(visit) {
    const { ctx, state, run, step } = visit;
    const notes = new NodeNotes(visit, "log");
    return Object.entries({ user: ctx, assistant: state }).flatMap(([role, values]) => {
      const text = shorten(proseOf(values), MAX_TEXT_CHARS);
      const externalId = notes.key("log", run, step, role, text);
      return text ? notes.item({ text, kind: "episode", externalId, metadata: { role } }) : [];
    });
  },

  async tidy(visit) {
    const { session, node } = visit;
    const log = await new NodeNotes(visit, "log").latest(MAX_ENTRIES);
    if (log.length < ENTRIES_PER_REWRITE) return;
    const notes = new NodeNotes(visit, "pad");
    const [pad] = await notes.latest(1);
    const entries = log.map(({ metadata, text }) => `${metadata.role}: ${shorten(text, ENTRY_CHARS)}`);
    const task =
      "Rewrite an assistant's scratchpad so that it takes in the log. Keep goals, facts, decisions and open tasks as short markdown bullets. Where the log corrects the pad, keep the correction. Drop small talk.";
    const evidence = `Scratchpad:\n${pad?.text ?? ""}\n\nLog:\n${entries.join("\n")}`;
    const text = (await rewritten(visit, task, evidence, PAD_CHARS)) ?? folded(pad, log);
    const subject = notes.key(node.id, session.caller.scope.session);
    // The entries leave the log by being superseded, in the same write that puts them on the pad.
    const item = notes.item({ text, kind: "scratchpad", subject, supersedes: log.map(({ id }) => id) });
    await withLock(settingsOf(session).paths, "scratchpad", async () => {
      // If another run has rewritten the pad meanwhile, whatever that one did not take in waits in the log.
      const [current] = await notes.latest(1);
      if (current?.text === pad?.text) await perform(rememberMany, session, { items: [item] });
    });
  },
};

/** The pad and then the log, a line for each entry and none twice. The oldest lines make room. */
function folded(pad: Memory | undefined, log: readonly Memory[]): string {
  const lineOf = (text: string): string => shorten(oneLine(text.replace(/^ *- /gm, "")), LINE_CHARS);
  const added = log.map(({ metadata, text }) => `- ${metadata.role}: ${lineOf(text)}`);
  const newestFirst = [...new Set([...(pad?.text.split("\n") ?? []), ...added].reverse())];
  let room = PAD_CHARS;
  const kept = newestFirst.filter((line) => {
    room -= line.length + 1;
    return room >= 0;
  });
  return kept.reverse().join("\n");
}
