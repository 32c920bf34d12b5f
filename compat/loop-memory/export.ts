import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import {
  codeOf,
  EDGE_KIND,
  EVERY_NOTE,
  eachMemory,
  entities,
  isMapping,
  narrowed,
  noteNamed,
  notesIn,
  oneLine,
  parseJson,
  perform,
  renderNote,
  type Session,
  StillroomError,
  statedEdgesOf,
  statusOf,
  withStatus,
} from "../../memory/public.js";
import { verb } from "../verb.js";
import { BUNDLE, bundleFolder, elapsedMs } from "./bundle.js";
import { weightOf } from "./graph.js";
import { identityFields, name, number, request } from "./request.js";
import { type LoopMemory, loopMemory } from "./shapes.js";
import { EVERYTHING, MEMORIES, viewOf, WIKI } from "./view.js";
import { type Page, pages } from "./wiki.js";

const MOST = { pages: 2000, entities: 200 };

const exportInput = request({
  out_dir: z.string("out_dir is required"),
  ...identityFields,
  scope: name.default("global"),
  min_importance: number.default(0),
});

export const exportBundle = verb(
  "write",
  exportInput,
  async (outer, { out_dir, agent_id, user_id, scope, min_importance }) => {
    const startMs = performance.now();
    const folder = bundleFolder(outer, out_dir);
    await refuseIfInUse(folder);
    const identity = { agent: agent_id, user: user_id };
    const session = narrowed(viewOf(outer, MEMORIES), identity);
    const memories: LoopMemory[] = [];
    for await (const memory of eachMemory(session, notesIn(session, { where: withStatus("active") }))) {
      memories.push(loopMemory(session, memory));
    }
    const isWanted = ({ importance }: { importance: number }): boolean => importance >= min_importance;
    const rows = memories.filter(isWanted);
    const everything = viewOf(outer, EVERYTHING, { agent_id, user_id });
    const wiki = (await pages(everything, MOST.pages)).filter(
      (page) => isWanted(page) && [scope, "global"].includes(page.scope),
    );
    const graph = await graphIn(everything);

    const files = {
      "meta.json": json({
        bundle: BUNDLE,
        schema_version: 1,
        exported_at: new Date().toISOString(),
        agent_id,
        user_id,
        scope,
      }),
      "MEMORY.md": [
        "# Memory",
        ...wiki.map(({ title, slug, summary }) => `## ${title} (\`${slug}\`)\n\n> ${summary}`),
      ].join("\n\n"),
      "memories.jsonl": rows.map((row) => JSON.stringify(row)).join("\n"),
      "graph.json": json(graph),
      "sessions.json": json({ sessions: [] }),
      ...Object.fromEntries(wiki.map((page) => [pageFile(page), pageText(page)])),
    };
    await mkdir(join(folder, "pages"), { recursive: true, mode: 0o700 });
    await removeRetiredPages(viewOf(outer, WIKI), join(folder, "pages"));
    for (const [file, text] of Object.entries(files)) await writeFile(join(folder, file), `${text}\n`, { mode: 0o600 });
    return {
      out_dir: folder,
      memory_md_path: join(folder, "MEMORY.md"),
      pages: wiki.map((page) => join(folder, pageFile(page))),
      memories: rows.length,
      graph_entities: graph.entities.length,
      graph_relations: graph.relations.length,
      sessions: 0,
      elapsed_ms: elapsedMs(startMs),
    };
  },
);

const json = (value: object): string => JSON.stringify(value, null, 2);
const pageFile = ({ slug }: Page): string => `pages/${slug}.md`;

/** An export replaces files, so it goes only into a new folder, an empty one or an earlier bundle. */
async function refuseIfInUse(folder: string): Promise<void> {
  const names = await readdir(folder).catch((error: unknown) => (codeOf(error) === "ENOENT" ? [] : undefined));
  if (names?.every((file) => file.startsWith("."))) return;
  const meta = parseJson(await readFile(join(folder, "meta.json"), "utf8").catch(() => ""));
  if (isMapping(meta) && meta.bundle === BUNDLE) return;
  throw new StillroomError("invalid_input", `${folder} is neither an empty folder nor a bundle. Name another.`);
}

/** An import takes every file, so a page that has left recall since an earlier export would come back elsewhere. */
async function removeRetiredPages(wiki: Session, folder: string): Promise<void> {
  for (const file of await readdir(folder)) {
    const note = noteNamed(wiki, file, EVERY_NOTE);
    if (note && statusOf(note) !== "active") await rm(join(folder, file));
  }
}

async function graphIn(session: Session): Promise<{ entities: object[]; relations: object[] }> {
  const found = await perform(entities, session, { limit: MOST.entities });
  const edges = notesIn(session, { kinds: [EDGE_KIND] }).flatMap(statedEdgesOf);
  return {
    entities: found.entities.map(({ name, type, mentions }) => ({
      name,
      kind: type,
      weight: weightOf(mentions),
      mention_count: mentions,
    })),
    relations: edges.map(({ from, to, relation, weight }) => ({ src: from, dst: to, kind: relation, weight })),
  };
}

function pageText({ slug, title, importance, scope, tags, summary, body }: Page): string {
  return renderNote(
    { slug, title, importance, scope, tags },
    `# ${title}\n\n> ${oneLine(summary)}\n\n## Body\n\n${body}`,
  ).trim();
}
