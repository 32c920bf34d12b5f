import { z } from "zod";
import { narrowed } from "../../access/caller.js";
import { MARKS, parseDigest, SECTIONS, SPEAKERS } from "../../promoters/digest/format.js";
import { citationsOf } from "../../promoters/why.js";
import { labelOf, labelSchema } from "../browse/shown.js";
import { addressInput, isVisible, noteAt } from "../memory.js";
import { defineOperation } from "../operation.js";
import { currentText } from "../reading.js";

const lineSchema = z.object({
  line: z.int().describe("In the digest's file."),
  section: z.enum(SECTIONS).describe("`goal`, `result` and `next` are the hand-over."),
  speaker: z.enum(SPEAKERS),
  text: z.string(),
  mark: z.enum(MARKS).optional(),
  about: z.string().optional().describe("What a correction stopped, or the question that a decision answers."),
  turn: z.int(),
  day: z.string(),
  lessons: z.array(labelSchema).describe("The working notes that rest on this line."),
});

export const dialogue = defineOperation({
  summary: "A session's digest line by line, each with its speaker and the lessons drawn from it.",
  access: "read",
  input: addressInput,
  output: z.object({ lines: z.array(lineSchema).describe("Empty for a note that is no digest.") }),
  async run(outer, input) {
    const session = narrowed(outer, input);
    const { indexes } = session;
    const digest = await noteAt(session, input);
    const statements = parseDigest(await currentText(session, digest))?.statements ?? [];
    const drawn = indexes.metadata
      .referrers(digest.row, "promoted_from")
      .filter((note) => note.tier === "working" && !note.standing.forgotten && isVisible(session, note));
    const cited = await Promise.all(
      drawn.map(async (note) => ({ note, citations: await citationsOf(indexes, note, digest) })),
    );
    return {
      lines: statements.map(({ line, section, speaker, text, mark, about, turn, day }) => {
        const resting = cited.filter(({ citations }) => citations.some((citation) => citation.line === line));
        return {
          line,
          section,
          speaker,
          text,
          mark,
          about,
          turn,
          day,
          lessons: resting.map(({ note }) => labelOf(note)),
        };
      }),
    };
  },
});
