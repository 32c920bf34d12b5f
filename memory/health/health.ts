import { z } from "zod";
import { narrowed, reaches, visibleTo } from "../../access/caller.js";
import { RULE } from "../../indexers/filter.js";
import { dislikedRows, outdatedRows, rowsCreated, rowsUsedSince } from "../../indexers/metadata/queries.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { DAY_MS } from "../../notes/dates.js";
import { textOf } from "../../notes/note.js";
import { labelOf, labelSchema } from "../browse/shown.js";
import { limitInput, scopeInput } from "../inputs.js";
import { latestServings } from "../moments/served.js";
import { defineOperation, type Session } from "../operation.js";
import { gapSchema, readGaps } from "./gaps.js";
import { selected } from "./overview.js";

const SAMPLE = 1000;

const listSchema = z.object({
  count: z.int(),
  notes: z.array(labelSchema.extend({ lastUsedAt: z.string().optional(), importance: z.number().optional() })),
});

const daysAgo = (days: number): string => new Date(Date.now() - days * DAY_MS).toISOString();

export const health = defineOperation({
  summary: "What could be better: stale, disliked and outdated notes, and questions that found nothing.",
  access: "read",
  input: z.object({
    staleDays: z.int().min(0).max(36_500).default(90).describe("A note that was not used for this long is stale."),
    gapDays: limitInput(7, 365).describe("How far back to look for questions that found nothing."),
    ...scopeInput.shape,
    limit: limitInput(20, 1000).describe("For each list."),
  }),
  output: z.object({
    notes: z.int().describe("Current working notes."),
    stale: listSchema.describe(
      "Neither created, promoted, used nor served by a hook in `staleDays`, oldest first. A rule is never stale.",
    ),
    disliked: listSchema.describe("With more feedback down than up."),
    outdated: listSchema.describe("A newer note gives another value."),
    gaps: z.object({ count: z.int(), questions: z.array(gapSchema) }),
    usedToday: z.int().describe("Working notes used in the last 24 hours."),
    averageImportance: z.number().optional().describe(`Of those among the newest ${SAMPLE} that state one.`),
    averageConfidence: z.number().optional(),
  }),
  async run(outer, input) {
    const session = narrowed(outer, input);
    const { metadata, settings } = session.indexes;
    const working = selected(session, { tiers: ["working"] });
    const ifWorking = (rows: number[]): number[] => rows.filter((row) => working.has(row));
    const usedSince = (days: number): number[] => ifWorking(rowsUsedSince(metadata, daysAgo(days)));
    const listOf = (rows: readonly number[]): z.output<typeof listSchema> => ({
      count: rows.length,
      notes: rows
        .slice(0, input.limit)
        .flatMap((row) => metadata.byRow(row) ?? [])
        .map((note) => ({
          ...labelOf(note),
          lastUsedAt: note.standing.lastUsed,
          importance: average([note], "importance"),
        })),
    });
    const sample = metadata.list(visibleTo(session.caller, { tiers: ["working"] }), { limit: SAMPLE });
    const gaps = await readGaps(settings.paths, daysAgo(input.gapDays), (scope) => reaches(session.caller, scope));
    return {
      notes: working.size,
      stale: listOf(staleRows(session, input.staleDays, new Set(usedSince(input.staleDays)))),
      disliked: listOf(ifWorking(dislikedRows(metadata))),
      outdated: listOf(ifWorking(outdatedRows(metadata))),
      gaps: { count: gaps.length, questions: gaps.slice(0, input.limit) },
      usedToday: usedSince(1).length,
      averageImportance: average(sample, "importance"),
      averageConfidence: average(sample, "confidence"),
    };
  },
});

function staleRows(session: Session, days: number, used: ReadonlySet<number>): number[] {
  const { metadata, settings } = session.indexes;
  const since = daysAgo(days);
  const mayGoStale = selected(session, { tiers: ["working"], where: { not: RULE } });
  const unused = rowsCreated(metadata, "", since).filter((row) => mayGoStale.has(row) && !used.has(row));
  if (unused.length === 0) return [];
  // A lesson is dated by its session, which may be far older than the day on which it could first be used.
  const promotions = metadata.events({ event: "promote" }).filter(({ time }) => time >= since);
  const servings = [...latestServings(settings.paths)].flat().filter(({ time }) => time >= since);
  const keys = new Set([...promotions, ...servings.flatMap(({ items }) => items)].flatMap(({ note }) => note ?? []));
  const fresh = new Set([...keys].map((key) => metadata.byKey(key)?.row));
  return unused.filter((row) => !fresh.has(row));
}

function average(notes: readonly NoteRecord[], key: string): number | undefined {
  const values = notes.map(({ fields }) => Number(textOf(fields[key]))).filter(Number.isFinite);
  return values.length > 0 ? values.reduce((sum, value) => sum + value) / values.length : undefined;
}
