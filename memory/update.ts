import { z } from "zod";
import { narrowedToWrite } from "../access/caller.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { StillroomError } from "../notes/errors.js";
import { readNoteBytes } from "../notes/note.js";
import { decodeText } from "../notes/text.js";
import { withOwnSecrets, withoutOwnFrontmatter } from "./correction.js";
import { addressInput, memoryOf, memorySchema, noteAt } from "./memory.js";
import { detailsInput, fieldsOf, memoryTierInput, textInput } from "./memory-file.js";
import { defineOperation } from "./operation.js";
import { revise } from "./revise.js";
import { openScreen, type Screen } from "./screen.js";
import { transactAs } from "./writing.js";

export const update = defineOperation({
  summary: "Correct a memory's text, pin it, or change its tier or details. What is not given stays as it is.",
  access: "write",
  input: addressInput.extend({
    text: textInput.optional().describe("Its whole new text."),
    tier: memoryTierInput.optional().describe("The tier to move it to."),
    ...detailsInput.shape,
    ifSha: z.string().max(64).optional().describe("Refuse with `conflict` unless the file still has this SHA-256."),
  }),
  output: memorySchema,
  async run(outer, input) {
    const session = narrowedToWrite(outer, input);
    const screen = await openScreen(session.indexes.settings);
    const fields = fieldsOf(input, screen);
    return transactAs(session, async (tx) => {
      const note = await noteAt(session, input);
      if (input.ifSha !== undefined && input.ifSha !== note.sha) {
        throw new StillroomError("conflict", "The memory has changed since it was read.", { field: "ifSha" });
      }
      const text = input.text && (await screenCorrection(screen, input.text, note));
      await revise(tx, session, [{ note, text, fields, tier: input.tier }]);
      return memoryOf(session, session.indexes.metadata.byKey(note.key) ?? note);
    });
  },
});

async function screenCorrection(screen: Screen, text: string, note: NoteRecord): Promise<string> {
  const file = decodeText(await readNoteBytes(note.path));
  const given = withoutOwnFrontmatter(text.replace(/\r\n?/g, "\n"), file);
  return withOwnSecrets(given, screen.statement(given), file);
}
