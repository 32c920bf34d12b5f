// @ts-check
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

/**
 * Puts the licences of the packages in a bundle beside it. They may be passed on only with those.
 * @param {import("esbuild").Metafile} metafile
 * @param {string} workingFolder what the metafile's paths are relative to
 * @param {string} outdir
 * @returns {void}
 */
export function writeLicences(metafile, workingFolder, outdir) {
  const packages = Object.keys(metafile.inputs).flatMap(
    (path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  );
  const licences = [...new Set(packages)].flatMap((folder) =>
    readdirSync(resolve(workingFolder, folder))
      .filter((name) => /^licen[cs]e/i.test(name))
      .map(
        (name) =>
          `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(resolve(workingFolder, folder, name), "utf8")}`,
      ),
  );
  writeFileSync(join(outdir, "licences.txt"), licences.join("\n\n"));
}
