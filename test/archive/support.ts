import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { archive } from "../../archive/job.js";
import { makeHome, makeRun } from "../support/home.js";

export const noon = (day: number) => new Date(2030, 0, day, 12);

/** A HOME whose archive is the default one, or the given folder. */
export function makeArchivedHome(share?: string) {
  const home = makeHome(share ? { archive: { path: share } } : {});
  const { settings } = home;
  const root = settings.paths.archive;
  const run = (day: number, options = {}) => archive(settings, makeRun({ now: noon(day), ...options }));
  return { ...home, settings, root, run };
}

export function makeShare() {
  const share = join(makeHome().path, "share");
  mkdirSync(share);
  return share;
}
