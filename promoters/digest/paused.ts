import type { Paths } from "../../notes/paths.js";
import { isDuring, type Pause, pausesAt } from "../../notes/pause.js";
import type { Readable, Transcript, TranscriptEvent } from "../transcripts/events.js";

/** The transcript and its subagents', less whatever was said or done while memory was paused. */
export function withoutPauses(paths: Paths, transcript: Transcript): Transcript {
  const pausesByFolder = new Map<string | undefined, Pause[]>();
  const pausesIn = (cwd?: string): Pause[] => {
    const pauses = pausesByFolder.get(cwd) ?? pausesAt(paths, { cwd, sessionId: transcript.sessionId });
    pausesByFolder.set(cwd, pauses);
    return pauses;
  };
  const filtered = (readable: Readable): Readable => ({
    path: readable.path,
    read: () => outsidePauses(readable.read(), pausesIn),
  });
  return { ...transcript, ...filtered(transcript), subagents: transcript.subagents.map(filtered) };
}

async function* outsidePauses(
  events: AsyncIterable<TranscriptEvent>,
  pausesIn: (cwd?: string) => Pause[],
): AsyncIterable<TranscriptEvent> {
  /** Of every folder that the session has been in so far. */
  const pauses = new Set(pausesIn());
  let time: Date | undefined;
  let title: TranscriptEvent | undefined;
  let isInPause = false;
  let hadPause = false;
  for await (const event of events) {
    time = event.time ?? time;
    if (event.kind === "session") {
      if (event.cwd) for (const pause of pausesIn(event.cwd)) pauses.add(pause);
      if (event.title) title = event;
      yield event.title ? { ...event, title: undefined } : event;
    } else if (event.kind === "skipped" || event.kind === "rewind") {
      yield event;
    } else {
      // A reply repeats its prompt, so an exchange that reached into a pause stays out until the next prompt.
      isInPause = (isInPause && event.kind !== "prompt") || (pauses.size > 0 && isDuring([...pauses], time));
      hadPause ||= isInPause;
      if (!isInPause) yield event;
    }
  }
  // The agent makes the title from all that was said.
  if (title && !hadPause) yield title;
}
