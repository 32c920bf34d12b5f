import { listNotes } from "../memory/listing.js";
import { countBy, getNoteMetadata } from "./forge/metadata.js";
import { type ToolSet, tool } from "./tool.js";

export const metadataTools: ToolSet = {
  name: "stillroom-metadata",
  instructions: "Lists and counts memory notes by their metadata. It never returns what a note says.",
  tools: { list_notes: tool(listNotes), get_note_metadata: tool(getNoteMetadata), count_by: tool(countBy) },
};
