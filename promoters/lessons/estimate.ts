import { withIndexes } from "../../indexers/indexes.js";
import { quietRun } from "../../notes/run.js";
import type { Settings } from "../../notes/settings/load.js";
import { makeDigest } from "../digest/make.js";
import { findTranscripts } from "../transcripts/find.js";
import { backlogOf } from "./backlog.js";
import { isKeptFromModel } from "./consent.js";

export interface Estimate {
  sessions: number;
  /** Read and written. */
  tokens: number;
}

const CHARS_PER_TOKEN = 4;
/** The instructions, a typical reply, and the questions that file its lessons. */
const TOKENS_PER_SESSION = 2200;
const SAMPLED_TRANSCRIPTS = 30;

/** Roughly what it takes to have every unread session read: those that are digested, and those that are not yet. */
export function estimateBacklog(settings: Settings): Promise<Estimate> {
  return withIndexes(settings, async (indexes) => {
    await indexes.refresh();
    const { waiting } = backlogOf(indexes, new Date());
    const transcripts = await findTranscripts(settings, { problem() {}, remember: (_, workOut) => workOut() });
    const undigested = transcripts.filter(
      ({ source, sessionId }) =>
        !indexes.metadata.byKey(`${source}-${sessionId}`) && !isKeptFromModel(settings, undefined, source),
    );
    const step = Math.ceil(undigested.length / SAMPLED_TRANSCRIPTS);
    const sample = undigested.filter((_, place) => place % step === 0);
    const sizes: number[] = [];
    for (const transcript of sample) {
      const made = await makeDigest(settings, transcript, { ...quietRun("digest"), dryRun: true }, () => false).catch(
        () => undefined,
      );
      const digest = made?.result;
      if (typeof digest !== "object" || isKeptFromModel(settings, digest.project)) continue;
      sizes.push(sum(digest.statements.map(({ text }) => text.length)));
    }
    const scale = undigested.length / Math.max(1, sample.length);
    const sessions = waiting.length + Math.round(sizes.length * scale);
    const chars = sum(waiting.map(({ note }) => note.bodySize)) + sum(sizes) * scale;
    return { sessions, tokens: Math.round(chars / CHARS_PER_TOKEN + sessions * TOKENS_PER_SESSION) };
  });
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
