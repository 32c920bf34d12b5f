import { readFile } from "node:fs/promises";
import { OWNER } from "../../access/caller.js";
import { facet } from "../../indexers/filter.js";
import type { Indexes } from "../../indexers/indexes.js";
import { moment } from "../../memory/moments/moment.js";
import { recordServing, type Serving } from "../../memory/moments/served.js";
import { perform } from "../../memory/operation.js";
import { writeDurably } from "../../notes/write.js";
import { parseDigest } from "../../promoters/digest/format.js";
import { checkLesson } from "../../promoters/lessons/check.js";
import { linesOf } from "../../promoters/lessons/dialogue.js";
import { draftOf } from "../../promoters/lessons/draft.js";
import { promotion } from "../../promoters/promote/changes.js";
import { saveProposal } from "../../promoters/promote/proposals.js";
import { JOB_NAMES } from "../../schedules/jobs.js";
import { runJobs } from "../../schedules/runner.js";
import { transact } from "../../store/transaction.js";
import { LESSONS } from "./lessons.js";
import { type SampleSession, sampleStages } from "./sample.js";

/** Lives through the story: each stage's sessions are served, digested and read, and then all the jobs run. */
export async function playStory(indexes: Indexes, today: Date): Promise<void> {
  for (const { now, files, sessions } of sampleStages(indexes.settings.paths, today)) {
    for (const session of sessions) await serve(indexes, session, now);
    await Promise.all(Object.entries(files).map(([path, text]) => writeDurably(path, text)));
    await runJobs(indexes, ["digest"], { now });
    await indexes.refresh();
    for (const { id } of sessions) await learn(indexes, id, now);
    await runJobs(
      indexes,
      JOB_NAMES.filter((job) => job !== "digest"),
      { now },
    );
  }
}

/** Does what the hooks would have, dated as in the story. The prompt hook is left out, since it loads a model. */
async function serve(indexes: Indexes, { id, project, turns }: SampleSession, now: Date): Promise<void> {
  const commands = turns.flatMap(([role, command]) => (role === "run" ? command : []));
  const calls: { event: Serving["event"]; command?: string }[] = [
    { event: "session-start" },
    ...commands.map((command) => ({ event: "before-tool" as const, command })),
  ];
  for (const call of calls) {
    const { text, items } = await perform(moment, { indexes, caller: OWNER }, { ...call, project });
    if (!text) continue;
    recordServing(indexes.settings.paths, {
      time: now.toISOString(),
      sessionId: id,
      scope: { project },
      event: call.event,
      chars: text.length,
      items: items.map((item) => ({ note: item.id, why: item.why, isTitle: item.text === "" })),
    });
  }
}

/** Stands in for a language model. A scripted lesson is checked like any other, so only its own session bears it out. */
async function learn(indexes: Indexes, session: string, now: Date): Promise<void> {
  const { metadata, settings } = indexes;
  const [note] = metadata.list({ where: facet("session_id", session) }, { limit: 1 });
  if (!note) return;
  const text = await readFile(note.path, "utf8");
  const digest = parseDigest(text);
  const lines = digest ? linesOf(digest, text, []) : [];
  for (const written of LESSONS) {
    const lesson = checkLesson({ files: [], commands: [], errors: [], turn: 0, ...written }, lines);
    if ("dropped" in lesson) continue;
    const draft = draftOf(lesson, { note, session, lines }, 0);
    if (lesson.doubt) await saveProposal(settings.paths, draft);
    else
      await transact(indexes, { actor: "promote", now }, async (tx) =>
        tx.write([await promotion(settings, draft, now)]),
      );
  }
}
