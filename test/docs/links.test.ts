import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/home.js";

const read = (name: string) => readFileSync(join(ROOT, name), "utf8");
const withoutBlocks = (name: string) => read(name).replace(/^(`{3,})[\s\S]*?^\1/gm, "");

const pages = readdirSync(join(ROOT, "docs"), { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

/** As GitHub makes them from headings. */
function anchorsOf(name: string) {
  return [...withoutBlocks(name).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

/** The links of a page within the project, with each file given from the root. */
function linksOf(name: string) {
  const prose = withoutBlocks(name).replace(/`[^`\n]*`/g, "");
  return [...prose.matchAll(/\]\(([^):#]*)(?:#([^)]+))?\)/g)].map(([, target, anchor]) => ({
    from: name,
    file: target ? join(dirname(name), target) : name,
    anchor,
  }));
}

function isDead({ file, anchor }: { file: string; anchor?: string }) {
  return !existsSync(join(ROOT, file)) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
}

test("every link leads to a file, and to a heading in it", () => {
  expect(["README.md", "CHANGELOG.md", ...pages].flatMap(linksOf).filter(isDead)).toEqual([]);
});

test("the index lists every page", () => {
  const listed = ["docs/README.md", ...linksOf("docs/README.md").map(({ file }) => file)];
  expect(pages.filter((name) => !listed.includes(name))).toEqual([]);
});

test("every page that the source names exists", () => {
  const search = ["-rhoE", "--include=*.ts", "--include=*.tsx", "--include=biome.json", "--include=Dockerfile"];
  const skipped = ["node_modules", "dist", "test"].map((folder) => `--exclude-dir=${folder}`);
  const named = execFileSync("grep", [...search, ...skipped, "docs/[a-z/-]+\\.md(#[a-z-]+)?", ROOT], {
    encoding: "utf8",
  });
  const links = [...named.matchAll(/^([^#\n]+)(?:#(.+))?$/gm)].map(([, file, anchor]) => ({ file, anchor }));
  expect(links.filter(isDead)).toEqual([]);
});

test("every file in the README's map of the code exists", () => {
  const rows = read("README.md").match(/^\| `\w+\/.*$/gm);
  const pathsIn = (cell: string) => [...cell.matchAll(/`([^`]+)`/g)].map(([, path]) => path);
  const missing = rows.flatMap((row) => {
    const [folders, , files] = row.split("|").slice(1).map(pathsIn);
    const exists = (path: string) => ["", ...folders].some((folder) => existsSync(join(ROOT, folder, path)));
    return [...folders, ...files].filter((path) => !exists(path));
  });
  expect(missing).toEqual([]);
});
