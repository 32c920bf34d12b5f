import { basename } from "node:path";
import { afterAll } from "vitest";
import { type Indexes, openIndexes } from "../../indexers/indexes.js";
import { type SearchOptions, search } from "../../recall/search.js";
import { type Home, makeHome } from "./home.js";

const opened: Indexes[] = [];
afterAll(() => Promise.all(opened.map((indexes) => indexes.close())));

/** A home's indexes, brought up to date by keyword, and closed when the test file ends. */
export async function indexesOf(home: Home) {
  const indexes = openIndexes(home.settings);
  opened.push(indexes);
  await indexes.refresh();
  return indexes;
}

/** A new home with these working notes, indexed. */
export async function indexed(notes: Record<string, string | Uint8Array>, config: object = {}) {
  const home = makeHome(config);
  for (const [name, content] of Object.entries(notes)) home.note(name, content);
  return { home, indexes: await indexesOf(home) };
}

/** The file names of a search's hits, in order. By keyword, unless `options` say otherwise. */
export async function found(indexes: Indexes, query: string, options: SearchOptions = {}) {
  return (await search(indexes, query, { mode: "keyword", ...options })).hits.map(({ path }) => basename(path));
}
