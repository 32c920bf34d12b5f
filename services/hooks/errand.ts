import { rmSync } from "node:fs";
import { withIndexes } from "../../indexers/indexes.js";
import { serverOf } from "../../notes/remote.js";
import { quietRun } from "../../notes/run.js";
import { loadSettings } from "../../notes/settings/load.js";
import type { Errand } from "./background.js";
import { forgetOldSessions } from "./shown.js";

/** Whatever is left undone, the scheduled job does. */
const LIFETIME_MS = 120_000;

const errand: Errand = JSON.parse(process.argv[2] ?? "");
setTimeout(() => process.exit(1), LIFETIME_MS).unref();
process.on("exit", () => errand.task === "digest" && rmSync(errand.marker, { force: true }));
const settings = loadSettings(process.env);
const server = serverOf(settings.env);

if (errand.task === "resume") {
  const [{ resume }, { perform }, { callerFor }] = await Promise.all([
    import("../../memory/resume/resume.js"),
    import("../../memory/operation.js"),
    import("../../access/authentication.js"),
  ]);
  const caller = await callerFor(settings, settings.env.STILLROOM_TOKEN);
  await withIndexes(settings, async (indexes) => {
    const answer = async (): Promise<unknown> => {
      const { text, quoted, warning } = await perform(resume, { indexes, caller }, errand.input);
      return new Promise((sent) => process.send?.({ text, quoted, warning }, sent));
    };
    // A scan of many notes outlasts the hook, so what the indexes knew before it is sent first.
    await answer();
    if (!indexes.isCurrent) await indexes.refresh().then(answer);
  });
} else if (errand.task === "digest") {
  const { digest, digestFile } = await import("../../promoters/digest/job.js");
  const run = quietRun("digest");
  const { paths } = await (errand.transcript ? digestFile(settings, errand.transcript, run) : digest(settings, run));
  if (paths.length > 0) await withIndexes(settings, (indexes) => indexes.refresh(paths));
  forgetOldSessions(settings.paths);
} else if (server) await (await import("../../promoters/digest/deliver.js")).deliver(settings.paths, server);
process.exit();
