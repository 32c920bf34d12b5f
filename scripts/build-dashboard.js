// @ts-check
// Bundles the page, with its libraries and fonts, into dist/dashboard.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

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

// The libraries and fonts may be passed on only with their licences.
const packages = Object.keys(metafile.inputs).flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
const licences = [...new Set(packages)].flatMap((folder) =>
  readdirSync(resolve(page, folder))
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(resolve(page, folder, name), "utf8")}`),
);
writeFileSync(join(outdir, "licences.txt"), licences.join("\n\n"));
