import { lookAtArchive } from "../../archive/health.js";
import { ARCHIVE_LOCK } from "../../archive/open.js";
import { isLocked } from "../../notes/lock.js";
import { unfinishedPurges } from "../archive/purge/tombstones.js";
import type { Check, HealthProblem } from "./problem.js";

/** How long the archive's mount is waited for. The command line gives up on a service after three seconds. */
const PATIENCE_SECONDS = { hurried: 0.25, usual: 2 };

export const checkArchive: Check = async ({ indexes: { settings }, isHurried }) => {
  const root = settings.paths.archive;
  const { folder, verified } = await lookAtArchive(settings, PATIENCE_SECONDS[isHurried ? "hurried" : "usual"]);
  const problems: HealthProblem[] = [];
  if (folder === "missing") {
    // An agent may run the command that it is told, and starting anew would fill a bare mount point.
    const [advice, command] = settings.archive.path
      ? ["is gone or unmounted. Mount it.", "stillroom doctor"]
      : ["is gone. Put it back from a backup, or start a new one.", "stillroom archive init"];
    problems.push({ code: "archive_missing", severity: "fault", message: `The archive at ${root} ${advice}`, command });
  }
  if (folder === "absent") {
    const message = `archive.path is ${root}, and there is no such folder. Mount it, or correct the setting.`;
    problems.push({ code: "archive_missing", severity: "fault", message });
  }
  // So short a wait as a new session allows proves nothing.
  if (folder === "silent" && !isHurried) {
    const message = `The archive at ${root} does not answer. Check its mount.`;
    problems.push({ code: "archive_silent", severity: "fault", message });
  }
  if (folder === "emptied") {
    const message = `The manifests or the copies in the archive at ${root} are gone.`;
    problems.push({ code: "archive_damaged", severity: "fault", message, command: "stillroom archive repair" });
  } else if (verified?.problems) {
    problems.push({
      code: "archive_damaged",
      severity: "fault",
      message: "The archive was damaged when it was last checked.",
      command: "stillroom archive repair",
      since: verified.time,
    });
  }
  return problems;
};

export const checkPurges: Check = ({ indexes }) => {
  const [first] = unfinishedPurges(indexes);
  if (!first || isLocked(indexes.settings.paths, ARCHIVE_LOCK)) return [];
  const message = "A purge was cut short, so some of its text is still kept. Run that purge again.";
  return [{ code: "purge_unfinished", severity: "fault", message, since: first.time }];
};
