// What a note holds that its reader never sees. Every function here keeps each line's number.

const FENCED_CODE = String.raw`^[ \t>]*(?<fence>\x60{3,}|~{3,})[^\n\x60]*\n[\s\S]*?(?:^[ \t>]*\k<fence>|$(?![\s\S]))`;
const INLINE_CODE = String.raw`\x60[^\x60\n]+\x60`;
/** Only one that starts a line may span paragraphs. The bound keeps many that are never closed from taking long. */
const HTML_COMMENT = String.raw`^<!--(?:(?!<!--)[\s\S]){0,20000}?-->`;
/** Code is matched too, so that a mark inside it opens nothing. */
const CODE_OR_COMMENT = new RegExp(`${FENCED_CODE}|${INLINE_CODE}|${HTML_COMMENT}|%%[\\s\\S]*?%%`, "gm");

/** Excalidraw keeps a drawing in a code block, compressed or as JSON, and opens the note with a notice. */
const DRAWING = /^```(?:compressed-json\s|json\s+\{\s*"type":\s*"excalidraw")[\s\S]*?(?:^```|$(?![\s\S]))/gm;
const DRAWING_NOTICE = /^==⚠\s+Switch to EXCALIDRAW VIEW.*/m;
/** Longer than any public key, which a note may well be there to keep. */
const ENCODED_RUN = /(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{1000}[A-Za-z0-9+/=]*/g;

const lineEndsOf = (text: string): string => text.replace(/[^\r\n]+/g, "");

/** Less Obsidian's `%% comments %%`, and HTML comments that start a line. A mark that is never closed is only text. */
export function withoutComments(text: string): string {
  if (!text.includes("%%") && !text.includes("<!--")) return text;
  return text.replace(CODE_OR_COMMENT, (match) => (/^(?:%%|<!--)/.test(match) ? lineEndsOf(match) : match));
}

/** Less drawings, and the base64 of inline images and the like. */
export function withoutEmbeddedData(text: string): string {
  return text
    .replace(/;base64,[A-Za-z0-9+/=]+/g, ";…")
    .replace(DRAWING, lineEndsOf)
    .replace(DRAWING_NOTICE, "")
    .replace(ENCODED_RUN, (run) => (/\d/.test(run) && /[a-z]/.test(run) && /[A-Z]/.test(run) ? "…" : run));
}
