import { readdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { z } from "zod";
import {
  byExternalId,
  decodeOrRefuse,
  EVERY_NOTE,
  importLines,
  listOf,
  MAX_LINES,
  memoriesOf,
  type NoteRecord,
  narrowed,
  noteNamed,
  noteWithId,
  parseJson,
  perform,
  readFrontmatter,
  type Session,
  StillroomError,
  sha256,
  statusOf,
  textOf,
  update,
  withoutSourceLinks,
} from "../../memory/public.js";
import { parsed, verb } from "../verb.js";
import { bundleFolder, elapsedMs } from "./bundle.js";
import { edgeLines, memoryLine, memoryRow, pageLine, pageRow, relationRow } from "./lines.js";
import { flag, type Identity, identityFields, request } from "./request.js";
import { MEMORIES, memoryWithId, viewOf, WIKI } from "./view.js";

type MemoryRow = z.output<typeof memoryRow>;
type PageRow = z.output<typeof pageRow>;

/** A row that is new here is a line for `import`, and one that is known is a new text for its note. */
type Step = { line: object } | { note: NoteRecord; text: string };

const importInput = request({
  in_dir: z.string("in_dir is required"),
  ...identityFields,
  dry_run: flag.default(false),
});
const graphSchema = z.object({ relations: z.array(relationRow).default([]) });

export const importBundle = verb("write", importInput, async (session, { in_dir, dry_run, ...identity }) => {
  const startMs = performance.now();
  const folder = bundleFolder(session, in_dir);
  const { memories, pages, relations } = await readBundle(folder, identity);
  const edges = edgeLines(relations);
  const steps = [
    ...memories.map((row) => memoryStep(session, row)),
    ...pages.map((row) => pageStep(session, row)),
    ...edges.map((line) => ({ line })),
  ];
  const errors = dry_run ? [] : await take(session, steps);
  return {
    pages_upserted: pages.length,
    memories_upserted: memories.length,
    // Entities follow from the notes, and sessions are only a name on each memory.
    entities_upserted: 0,
    relations_upserted: edges.length,
    sessions_upserted: 0,
    errors,
    bundle_path: folder,
    elapsed_ms: elapsedMs(startMs),
  };
});

/** All of it is read and checked before any is stored. */
async function readBundle(
  folder: string,
  { agent_id, user_id }: Identity,
): Promise<{ memories: MemoryRow[]; pages: PageRow[]; relations: z.output<typeof relationRow>[] }> {
  const names = await readdir(folder).catch((cause: unknown) => {
    throw new StillroomError("not_found", `bundle not found: ${folder}`, { cause });
  });
  const read = async (file: string): Promise<string> => decodeOrRefuse(await readFile(join(folder, file)), file);
  const lines = names.includes("memories.jsonl") ? (await read("memories.jsonl")).split("\n") : [];
  const memories = lines.flatMap((line, place) => {
    if (line.trim() === "") return [];
    const row = parsed(memoryRow, parseJson(line), `memories.jsonl, line ${place + 1} `);
    return { ...row, agent_id: row.agent_id ?? agent_id, user_id: row.user_id ?? user_id };
  });
  const pages: PageRow[] = [];
  for (const file of names.includes("pages") ? await readdir(join(folder, "pages")) : []) {
    if (file.endsWith(".md")) pages.push(pageIn(file, await read(join("pages", file))));
  }
  const graph = names.includes("graph.json") ? parseJson(await read("graph.json")) : {};
  return { memories, pages, relations: parsed(graphSchema, graph, "graph.json ").relations };
}

function pageIn(file: string, text: string): PageRow {
  const { fields, bodyStart } = readFrontmatter(text);
  const whole = text.slice(bodyStart).replaceAll("\r\n", "\n");
  const [opening = "", body = opening] = whole.split(/^## Body\n(.*)/ms);
  const slug = textOf(fields.slug) ?? basename(file, ".md");
  const page = {
    id: sha256(`page ${slug}`).slice(0, 32),
    slug,
    title: textOf(fields.title) ?? /^# (.+)/m.exec(opening)?.[1],
    summary: /^> (.+)/m.exec(opening)?.[1],
    body: [body.trim(), body === opening ? "" : /^## Key facts\n.*/ms.exec(opening)?.[0].trim()]
      .filter(Boolean)
      .join("\n\n"),
    tags: listOf(fields.tags),
    importance: Number(textOf(fields.importance)) || undefined,
    scope: textOf(fields.scope),
    created_at: Date.now() / 1000,
  };
  return parsed(pageRow, page, `pages/${file} `);
}

function memoryStep(session: Session, row: MemoryRow): Step {
  const own = narrowed(viewOf(session, MEMORIES), { agent: row.agent_id, user: row.user_id });
  const note =
    memoryWithId(session, row.id, EVERY_NOTE) ?? (row.external_id && byExternalId(own, row.external_id, EVERY_NOTE));
  return note ? { note, text: row.text } : { line: memoryLine(row) };
}

function pageStep(session: Session, row: PageRow): Step {
  const note = noteNamed(viewOf(session, WIKI), `${row.slug}.md`, EVERY_NOTE) ?? noteWithId(session, row.id);
  return note ? { note, text: row.body ?? "" } : { line: pageLine(row) };
}

/** What was forgotten or superseded here stays so. Returns why any row was refused. */
async function take(session: Session, steps: readonly Step[]): Promise<string[]> {
  const errors: string[] = [];
  const lines = steps.flatMap((step) => ("line" in step ? JSON.stringify(step.line) : []));
  for (let start = 0; start < lines.length; start += MAX_LINES) {
    const result = await perform(importLines, session, { lines: lines.slice(start, start + MAX_LINES) });
    errors.push(...result.errors.map(({ message }) => message));
  }
  for (const step of steps) {
    if (!("note" in step) || statusOf(step.note) !== "active" || step.text.trim() === "") continue;
    const [known] = await memoriesOf(session, [step.note]);
    if (known && ![known.text, withoutSourceLinks(known.text)].includes(step.text.trim())) {
      await perform(update, session, { id: known.id, text: step.text });
    }
  }
  return errors;
}
