import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { projectOf } from "../../notes/project.js";
import { makeHome } from "../support/home.js";

function machine() {
  const home = makeHome();
  const { paths } = home.settings;
  const at = (folder: string) => join(home.path, folder);
  const git = (folder: string, ...args: string[]) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: at(folder),
      stdio: "pipe",
    });
  function repository(folder: string, origin?: string) {
    mkdirSync(at(`${folder}/web`), { recursive: true });
    git(folder, "init");
    git(folder, "commit", "--allow-empty", "-m", "start");
    if (origin) git(folder, "remote", "add", "origin", origin);
  }
  const name = async (folder: string, branch?: string) => (await projectOf(paths, at(folder), { branch })).name;
  return { paths, at, git, repository, name };
}

test("a repository, its subfolders and its worktrees are one project, and a namesake is another", async () => {
  const { at, git, repository, name } = machine();
  repository("shop");
  repository("client/shop");
  git("shop", "worktree", "add", "../shop-fix");
  const names = async () => [
    await name("shop-fix"),
    await name("shop/web"),
    await name("client/shop"),
    await name("shop"),
  ];
  const before = await names();
  expect(before).toEqual(["shop", "shop", expect.stringMatching(/^shop-[0-9a-f]{6}$/), "shop"]);

  for (const folder of ["shop", "shop-fix", "client"]) rmSync(at(folder), { recursive: true });
  expect(await names()).toEqual(before);
});

test("a worktree that was removed before it was ever seen is placed by its branch or its path", async () => {
  const { git, repository, name } = machine();
  repository("shop");
  git("shop", "worktree", "add", "-b", "fix-cart", "../shop-fix");
  git("shop", "worktree", "remove", "../shop-fix");
  expect(await name("shop-fix/web", "fix-cart")).toBe("shop");
  expect(await name("shop-docs", "main")).toBe("shop-docs");
  expect(await name("gone/kiln/.worktrees/glaze")).toBe("kiln");
});

test("clones are the same project on any machine, under any folder name and protocol", async () => {
  const [laptop, desktop] = [machine(), machine()];
  laptop.repository("shop", "git@example.com:Acme/shop.git");
  desktop.repository("work", "https://someone:word@example.com/acme/shop/");
  const { name, key } = await projectOf(laptop.paths, laptop.at("shop"));
  expect(await projectOf(desktop.paths, desktop.at("work/web"))).toEqual({ name, key, root: desktop.at("work") });
});

test("a project keeps its name when it gains a remote", async () => {
  const { git, repository, name } = machine();
  repository("shop");
  await name("shop");
  git("shop", "remote", "add", "origin", "git@example.com:acme/storefront.git");
  expect(await name("shop")).toBe("shop");
});

test("any working folder gives a name that is one safe segment, and a dry run writes nothing", async () => {
  const { paths } = machine();
  const part = fc.oneof(fc.constantFrom("..", ".", "/", "\\", "C:", ".git", "\0"), fc.string({ unit: "binary" }));
  await fc.assert(
    fc.asyncProperty(fc.boolean(), fc.array(part), async (isAbsolute, parts) => {
      const { name } = await projectOf(paths, (isAbsolute ? `${paths.home}/a/` : "x") + parts.join("/"), {
        dryRun: true,
      });
      expect(name).toMatch(/^[\p{L}\p{M}\p{N}_][\p{L}\p{M}\p{N}._-]*$/u);
    }),
  );
  expect(existsSync(paths.state)).toBe(false);
});

test("a repository with no origin is known by its first commit when it moves, and a copy is another project", async () => {
  const { at, repository, name } = machine();
  repository("shop");
  await name("shop");
  renameSync(at("shop"), at("store"));
  expect([await name("store/web"), await name("store")]).toEqual(["shop", "shop"]);
  cpSync(at("store"), at("fork"), { recursive: true });
  expect(await name("fork")).toBe("fork");
});

test("a submodule is part of the repository around it, and a repository that only lies there is not", async () => {
  const { at, git, repository, name } = machine();
  for (const folder of ["shop", "lib", "shop/scratch"]) repository(folder);
  git("shop", "-c", "protocol.file.allow=always", "submodule", "add", at("lib"), "vendor/lib");
  expect([await name("shop/vendor/lib"), await name("shop/scratch")]).toEqual(["shop", "scratch"]);
});

test("with no git, a subfolder belongs to its project, and a folder of projects claims none", async () => {
  const { at, name } = machine();
  for (const folder of ["code/thesis/figures", "code/site/css"]) mkdirSync(at(folder), { recursive: true });
  writeFileSync(at("code/site/package.json"), "{}");
  const names = [];
  for (const folder of [".", "code", "code/thesis", "code/thesis/figures", "code/site/css"])
    names.push(await name(folder));
  expect(names.slice(1)).toEqual(["code", "thesis", "thesis", "site"]);
});

test("a deleted worktree joins its project by what its transcript recorded", async () => {
  const { paths, at, repository, name } = machine();
  repository("shop", "git@example.com:acme/shop.git");
  const placed = async (folder: string, recorded: object) => (await projectOf(paths, at(folder), recorded)).name;
  expect(await placed("trees/a1/shop-fix", { origin: "https://example.com/acme/shop" })).toBe("shop");
  expect(await placed("trees/b2", { mainFolder: at("shop") })).toBe("shop");
  expect([await name("shop"), await name(".cursor/worktrees/shop/c3", "fix")]).toEqual(["shop", "shop"]);
});
