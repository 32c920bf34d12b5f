import { z } from "zod";
import { narrowed } from "../../access/caller.js";
import { isCurrent } from "../../indexers/liveness.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { textOf } from "../../notes/note.js";
import { scopeKeyOf, scopeSchema } from "../../notes/scope.js";
import { entriesFor } from "../audit/entries.js";
import { limitInput, nameInput, scopeInput } from "../inputs.js";
import { notesIn } from "../lookup.js";
import { isVisible, type Memory, memorySchema, metadataOf, statementOf } from "../memory.js";
import { defineOperation, type Session } from "../operation.js";
import { shown } from "./shown.js";

const lessonSchema = memorySchema.extend({
  statement: z.string(),
  sources: z.array(z.string()).describe("The notes that it was drawn from."),
});

const lessonInput = z.object({
  query: nameInput.optional().describe("Only those that hold all of these words, in any letter case."),
  ...scopeInput.shape,
  limit: limitInput(20, 200),
});

type Lesson = z.output<typeof lessonSchema>;

const NOTES_READ = 2000;
const TEXT_CHARS = 4000;
const CONDITIONAL = /^(?:when|whenever|if|before|after) (.+?)(?::|, then|,) (.+)$/i;

export const procedures = defineOperation({
  summary: "List what to do when: notes of kind `procedure`, and fixes that worked, newest first.",
  access: "read",
  input: lessonInput,
  output: z.object({
    procedures: z.array(
      lessonSchema.extend({ condition: z.string().describe("Empty if the note states none."), action: z.string() }),
    ),
  }),
  async run(outer, input) {
    const session = narrowed(outer, input);
    const notes = notesOf(session, ["procedure", "fix"], input);
    const lessons = await lessonsOf(session, notes);
    return {
      procedures: lessons.map((lesson) => {
        const note = notes.find(({ path }) => path === lesson.path);
        const stated = note ? { ...metadataOf(note), ...note.fields } : {};
        const [, condition = "", action = lesson.statement] = CONDITIONAL.exec(lesson.statement) ?? [];
        return { ...lesson, condition: textOf(stated.condition) ?? condition, action: textOf(stated.action) ?? action };
      }),
    };
  },
});

export const insights = defineOperation({
  summary: "List what a language model concluded from several notes together, newest first. `sleep` makes more.",
  access: "read",
  input: lessonInput,
  output: z.object({ insights: z.array(lessonSchema) }),
  async run(outer, input) {
    const session = narrowed(outer, input);
    return { insights: await lessonsOf(session, notesOf(session, ["insight"], input)) };
  },
});

export const reflections = defineOperation({
  summary: "List the times that a language model looked across a scope's notes, and what came of each, newest first.",
  access: "read",
  input: z.object({ ...scopeInput.shape, limit: limitInput(10, 100) }),
  output: z.object({
    reflections: z.array(
      z.object({
        id: z.string(),
        time: z.string(),
        scope: scopeSchema,
        run: z.string().optional(),
        lessons: z.array(lessonSchema).describe("The insights and procedures that it wrote. Others wait in `review`."),
      }),
    ),
  }),
  async run(outer, input) {
    const session = narrowed(outer, input);
    const { metadata } = session.indexes;
    const entries = entriesFor(session, { event: "reflect", limit: input.limit });
    const described = entries.map(async ({ id, time, run, scope = {} }) => {
      const written = run === undefined ? [] : metadata.events({ run, event: "write" });
      const notes = [...new Set(written.map(({ note }) => note ?? ""))]
        .flatMap((key) => metadata.byKey(key) ?? [])
        .filter(
          (note) => ["insight", "procedure"].includes(note.kind ?? "") && scopeKeyOf(note.scope) === scopeKeyOf(scope),
        )
        .filter((note) => isCurrent(note) && isVisible(session, note));
      return { id, time, run, scope, lessons: await lessonsOf(session, notes) };
    });
    return { reflections: await Promise.all(described) };
  },
});

function notesOf(session: Session, kinds: string[], input: z.output<typeof lessonInput>): NoteRecord[] {
  const words = input.query?.toLowerCase().match(/\S+/g) ?? [];
  const holdsWords = ({ row }: NoteRecord): boolean => {
    const text = session.indexes.metadata
      .sections(row, 1)[0]
      ?.passages.map((passage) => passage.text.toLowerCase())
      .join("\n");
    return words.every((word) => text?.includes(word));
  };
  const limit = words.length > 0 ? NOTES_READ : input.limit * 2;
  // One kind at a time, which the index answers without walking other notes.
  return kinds
    .flatMap((kind) => notesIn(session, { kinds: [kind] }, { limit }))
    .filter((note) => isCurrent(note) && holdsWords(note))
    .sort((a, b) => b.time.localeCompare(a.time))
    .slice(0, input.limit);
}

async function lessonsOf(session: Session, notes: readonly NoteRecord[]): Promise<Lesson[]> {
  const sourcesOf = ({ path }: Memory): string[] =>
    session.indexes.metadata
      .targets(notes.find((note) => note.path === path)?.row ?? 0, "promoted_from")
      .flatMap((source) => (isVisible(session, source) ? source.key : []));
  const memories = await shown(session, notes, TEXT_CHARS);
  return memories.map((memory) => ({ ...memory, statement: statementOf(memory.text), sources: sourcesOf(memory) }));
}
