import { rmSync } from "node:fs";
import { withIndexes } from "../../indexers/indexes.js";
import { serverOf } from "../../notes/remote.js";
import { quietRun } from "../../notes/run.js";
import { loadSettings, type Settings } from "../../notes/settings/load.js";
import type { BackgroundTask } from "./background.js";
import type { MomentRequest } from "./request.js";

/** Whatever is left undone, the scheduled job does. */
const LIFETIME_MS = 120_000;

async function answerMoment(settings: Settings, request: MomentRequest): Promise<void> {
  const [{ moment }, { perform }, { callerFor }] = await Promise.all([
    import("../../memory/moments/moment.js"),
    import("../../memory/operation.js"),
    import("../../access/authentication.js"),
  ]);
  const caller = await callerFor(settings, settings.env.STILLROOM_TOKEN);
  await withIndexes(settings, async (indexes) => {
    const answer = async (input: MomentRequest): Promise<unknown> => {
      const reply = await perform(moment, { indexes, caller }, input);
      return new Promise((sent) => process.send?.(reply, sent));
    };
    if (!indexes.isCurrent) {
      // A scan of many notes outlasts the hook, so what the indexes knew before it is sent first. That answer names no
      // session, or the better one would leave out all that it had shown.
      await answer({ ...request, sessionId: undefined });
      await indexes.refresh();
    }
    await answer(request);
  });
}

async function digestSessions(settings: Settings, transcripts: string[] | undefined): Promise<void> {
  const { digest, digestFile } = await import("../../promoters/digest/job.js");
  const run = quietRun("digest");
  const paths = transcripts ? [] : (await digest(settings, run)).paths;
  for (const transcript of transcripts ?? []) {
    // One that has been deleted must not keep the others from their digests.
    const tally = await digestFile(settings, transcript, run).catch(() => undefined);
    paths.push(...(tally?.paths ?? []));
  }
  if (paths.length > 0) await withIndexes(settings, (indexes) => indexes.refresh(paths));
  (await import("../../memory/moments/served.js")).dropOldServings(settings.paths);
}

async function deliverDigests({ paths, env }: Settings): Promise<void> {
  const server = serverOf(env);
  if (server) await (await import("../../promoters/digest/deliver.js")).deliver(paths, server);
}

const given: BackgroundTask = JSON.parse(process.argv[2] ?? "");
setTimeout(() => process.exit(1), LIFETIME_MS).unref();
process.on("exit", () => given.task === "digest" && rmSync(given.marker, { force: true }));
const settings = loadSettings(process.env);

if (given.task === "moment") await answerMoment(settings, given.request);
else if (given.task === "digest") await digestSessions(settings, given.transcripts);
else await deliverDigests(settings);
process.exit();
