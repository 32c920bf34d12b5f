import { loadRedactor } from "../../notes/redact/redact.js";
import { MASK } from "../../notes/redact/values.js";
import { loadSettings } from "../../notes/settings/load.js";
import type { Transcript, TranscriptEvent } from "../../promoters/transcripts/events.js";
import { findTranscripts } from "../../promoters/transcripts/find.js";

/** Prints each value that is masked, once for each session, for a reader to judge. So it prints any real secret too. */
export async function listMasked(home: string): Promise<void> {
  const transcripts = await findTranscripts(loadSettings({ HOME: home }), {
    problem: (path, error) => console.error(path, error),
    remember: (_, workOut) => workOut(),
  });
  let [count, chars, cpuMs] = [0, 0, 0];
  for (const transcript of transcripts) {
    const texts = await textsOf(transcript);
    const redactor = await loadRedactor();
    const before = process.cpuUsage();
    const results = texts.map((text) => redactor(text).text);
    cpuMs += process.cpuUsage(before).user / 1000;
    chars += texts.join("").length;
    const masked = new Map(texts.flatMap((text, place) => maskedIn(text, results[place] ?? text)));
    for (const line of masked.values()) console.log(`${transcript.sessionId.slice(0, 8)} ${line}`);
    count += masked.size;
  }
  const size = `${(chars / 1e6).toFixed(1)} million characters`;
  console.log(`${count} values masked in ${transcripts.length} sessions; ${size} in ${Math.round(cpuMs)} ms of CPU`);
}

async function textsOf(transcript: Transcript): Promise<string[]> {
  const texts: string[] = [];
  for (const readable of [transcript, ...transcript.subagents]) {
    for await (const event of readable.read()) texts.push(textOf(event));
  }
  return texts.filter(Boolean);
}

/** All that a session note could keep of an event. */
function textOf(event: TranscriptEvent): string {
  if (event.kind === "prompt" || event.kind === "reply") return event.text;
  if (event.kind === "answer") return `${event.question}\n${event.answer}`;
  if (event.kind === "refusal") return event.words;
  if (event.kind === "result") return event.failed ? event.output : "";
  if (event.kind !== "call") return "";
  const { action } = event;
  return action.type === "command" ? action.command : action.type === "plan" ? action.text : "";
}

/** Each masked value, with a line that shows it in its place. What lies between the masks tells where they were. */
function maskedIn(text: string, redacted: string): [value: string, line: string][] {
  const [first = "", ...kept] = redacted.split(MASK);
  const masks = redacted.match(MASK) ?? [];
  let start = first.length;
  return kept.map((next, place) => {
    const end = place === kept.length - 1 ? text.length - next.length : text.indexOf(next, start + 1);
    const value = text.slice(start, end);
    const line = `${text.slice(Math.max(0, start - 50), start)}«${value.slice(0, 80)}»${next.slice(0, 25)}`;
    start = end + next.length;
    return [value, `${masks[place]} ${line.replace(/\s+/g, " ")}`];
  });
}
