// @ts-check
// Bundles the page, with its libraries and fonts, into dist/dashboard.
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { writeLicences } from "./licences.js";

const page = fileURLToPath(new URL("../dashboard", import.meta.url));
const outdir = fileURLToPath(new URL("../dist/dashboard", import.meta.url));
rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: page,
  metafile: true,
  entryPoints: ["index.html", "icon.svg", "main.tsx", "style.css"],
  outdir,
  assetNames: "[name]",
  loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
  bundle: true,
  minify: true,
  format: "esm",
  logLevel: "warning",
});

writeLicences(metafile, page, outdir);
