import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { resolvePaths } from "../../notes/paths.js";
import type { Settings } from "../../notes/settings/load.js";
import { type Finding, fault, ok, warning } from "./finding.js";

const LOOK = `try { require("node:fs").opendirSync(process.argv[1]).readSync() } catch ({ code }) { process.exit(code === "ENOENT" ? 2 : 3) }`;

/** In a child process, because a call on a hung mount cannot be cancelled. */
async function look(path: string, seconds: number): Promise<"readable" | "absent" | "unreadable" | "hung"> {
  const child = spawn(process.execPath, ["-e", LOOK, path], { stdio: "ignore", env: {} });
  try {
    const [code] = await once(child, "exit", { signal: AbortSignal.timeout(seconds * 1000) });
    return code === 0 ? "readable" : code === 2 ? "absent" : "unreadable";
  } catch {
    child.kill("SIGKILL");
    child.unref();
    return "hung";
  }
}

/** Whether each collection's folder answers. Stillroom's own are made when they are first needed. */
export async function checkFolders({ collections, paths, archive, env }: Settings): Promise<Finding[]> {
  const defaults = resolvePaths(env);
  const own = [defaults.notes, defaults.digests, defaults.skills, join(paths.claude, "projects")];
  const findings: Finding[] = [];
  for (const { name, path } of collections) {
    const state = await look(path, archive.timeoutSeconds);
    const fix = `Mount it, or run \`stillroom collection remove ${name}\`.`;
    if (state === "hung") findings.push(fault(`${path} did not answer within ${archive.timeoutSeconds} s.`, fix));
    if (state === "unreadable")
      findings.push(fault(`${path} cannot be read as a folder.`, "Check its permissions and its mount."));
    if (state === "absent" && !own.includes(path)) findings.push(warning(`${path} does not exist.`, fix));
  }
  return findings.length > 0 ? findings : [ok("Every collection's folder answers.")];
}

export async function checkArchive(settings: Settings): Promise<Finding[]> {
  const [{ ARCHIVE_LOCK, withArchive }, { lookAtArchive }, { isLocked }] = await Promise.all([
    import("../../archive/open.js"),
    import("../../archive/health.js"),
    import("../../notes/lock.js"),
  ]);
  const { paths } = settings;
  if (isLocked(paths, ARCHIVE_LOCK))
    return [warning(`A job is using ${paths.archive}.`, "If that lasts, check its mount.")];
  // The check of health names an archive that has gone, with the fix that suits its place.
  const { folder } = await lookAtArchive(settings, settings.archive.timeoutSeconds);
  if (folder === "missing" || folder === "absent") return [];
  return withArchive(settings, { keep: false }, async ({ exists }) => [
    ok(exists ? `${paths.archive} answers.` : `The first archive job will start ${paths.archive}.`),
  ]);
}
