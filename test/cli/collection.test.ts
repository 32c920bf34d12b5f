import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { checkCollections } from "../../cli/doctor/collections.js";
import { addCollection, removeCollection, setInjected } from "../../cli/edit/collections.js";
import { injectedCollections } from "../../notes/collections.js";
import { makeHome } from "../support/home.js";

const CONFIG = ".config/stillroom/config.yaml";

test.each([
  "",
  "# mine\nports:   { memory: 0 }  # any\n",
  "\uFEFFCollections:\r\n    old:\r\n        path: '~/old' # kept\r\n\r\n# scans\r\nscan: {watch: false}",
  "collections: # none yet\nscan:\n  watch: false\n",
  "collections: { old: { path: old } }\n",
])("adding and removing a collection keeps every other byte of %j", async (text) => {
  const home = makeHome();
  const config = home.write(CONFIG, text);
  const path = dirname(home.write("my: #vault/a.md", "A note."));
  await addCollection(home.settings, { path, name: "2024", ignore: ["*.tmp.md"] });
  expect(home.settings.collections).toContainEqual(
    expect.objectContaining({ name: "2024", path, ignore: ["*.tmp.md"] }),
  );
  await removeCollection(home.settings, "2024");
  expect(readFileSync(config, "utf8")).toBe(text);
});

test("a folder is added, listed, searched and removed", async () => {
  const home = makeHome();
  home.write("Vault/kiln.md", "The kiln is fired on Sundays.");
  expect((await home.cli("collection", "add", "Vault")).stdout).toContain('Added "vault"');
  expect((await home.cli("collection", "add", "~/Vault")).stdout).toContain("already");
  expect(JSON.parse((await home.cli("collection", "list", "--json")).stdout)).toContainEqual(
    expect.objectContaining({ name: "vault", notes: 1 }),
  );
  expect((await home.cli("collection", "remove", "vault")).code).toBe(0);
  expect((await home.cli("search", "kiln", "--mode", "keyword")).stdout).not.toContain("Sundays");
});

test("a missing folder, a taken name and Stillroom's own collections are refused", async () => {
  const home = makeHome();
  const path = dirname(home.write("memory/a.md", "A note."));
  await expect(addCollection(home.settings, { path: `${path}-not` })).rejects.toThrow("There is no folder");
  await expect(addCollection(home.settings, { path })).rejects.toThrow("Choose another name");
  await expect(addCollection(home.settings, { path, name: "a/b" })).rejects.toThrow("no slash");
  await expect(removeCollection(home.settings, "memory")).rejects.toThrow("Stillroom's own");
  await expect(removeCollection(home.settings, "other")).rejects.toThrow("Known: memory");
});

test("a new collection is not injected, and doctor asks about an older one until the person has said", async () => {
  const home = makeHome({ collections: { older: { path: "~/older" } } });
  home.write("diary/today.md", "A private line.");
  await addCollection(home.settings, { path: `${home.path}/diary` });
  expect(injectedCollections(home.settings.collections)).not.toContain("diary");
  expect(checkCollections(home.settings)).toMatchObject([{ message: expect.stringContaining('"older"') }]);
  await setInjected(home.settings, "older", false);
  await setInjected(home.settings, "diary", true);
  expect(injectedCollections(home.settings.collections).slice(4)).toEqual(["diary"]);
  expect(checkCollections(home.settings)).toMatchObject([{ status: "ok" }]);
});
