// @ts-check
// Bundles the compiled commands into dist/bundle, which loads in a fraction of the time of its modules.
// The one token encoding that is used goes there too.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { writeLicences } from "./licences.js";

/** Nearly every command loads these. Other packages stay where they are installed. */
const BUNDLED = ["@exodus/bytes", "commander", "lru-cache", "picomatch", "yaml", "zod"];

/**
 * Half of zod is never used, and can be left out only if it is imported as a namespace.
 * @type {import("esbuild").Plugin}
 */
const zodAsNamespace = {
  name: "zod as a namespace",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace('import { z } from "zod";', 'import * as z from "zod";'),
    })),
};

const root = fileURLToPath(new URL("..", import.meta.url));
const outdir = join(root, "dist/bundle");
const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: root,
  metafile: true,
  entryPoints: { program: "dist/cli/program.js", cl100k: "gpt-tokenizer/encoding/cl100k_base" },
  outdir,
  bundle: true,
  // A command still loads only the code that it imports.
  splitting: true,
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  plugins: [zodAsNamespace],
  // Bundled CommonJS packages require Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  format: "esm",
  platform: "node",
  target: "node20",
  logLevel: "warning",
});
writeLicences(metafile, root, outdir);
