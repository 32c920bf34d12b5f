import { linesWithin } from "./lines.js";
import { tellingLines } from "./output.js";
import { typedLines } from "./paragraphs.js";
import { type Part, partsOf } from "./pasted.js";
import { proseLines } from "./reply.js";
import { codeSpan } from "./wording.js";

/** One line of the person's turn. */
export interface PromptLine {
  text: string;
  isPasted: boolean;
}

const MAX_TYPED_CHARS = 20_000;
/** A plan or a review gives its reasons first, and lists its steps after. */
const MAX_DOCUMENT_CHARS = 6000;
const MAX_PARTS = 40;

/** A prompt as lines, in order: what was typed whole, a document's start, and a log's telling lines. */
export function promptLines(prompt: string, isAllPasted = false): PromptLine[] {
  const parts: Part[] = isAllPasted ? [{ origin: "document", text: prompt }] : partsOf(prompt);
  // The request is often last, so the end is kept however many parts there are.
  const kept = parts.filter((_, place) => place < MAX_PARTS || place === parts.length - 1);
  return kept.flatMap((part) => linesOf(part).map((text) => ({ text, isPasted: part.origin !== "typed" })));
}

function linesOf({ origin, text }: Part): string[] {
  if (origin === "typed") return linesWithin(typedLines(text.replace(/\\$/gm, "")), MAX_TYPED_CHARS, 2);
  // Markdown would take a terminal's indentation for code.
  if (origin === "document") return linesWithin(proseLines(text.replace(/^ {4,}(?=\p{L})/gmu, "")), MAX_DOCUMENT_CHARS);
  const telling = tellingLines(text.replace(/^\s*(?:```|~~~).*$/gm, "").replace(/\\\n/g, " "));
  return telling.length > 0 ? [telling.map(codeSpan).join(" … ")] : [];
}
