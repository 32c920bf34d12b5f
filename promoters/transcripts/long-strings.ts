const [QUOTE, BACKSLASH, SPACE] = [0x22, 0x5c, 0x20];

/** Of a longer string, this much is kept at each end: more than a digest ever reads, and with its closing tags. */
const KEPT_BYTES = 600_000;

/** A line of JSON as text, less the middle of each huge string, so that an image or a dump is never decoded. */
export function withoutLongStrings(line: Buffer): string {
  if (line.length <= 2 * KEPT_BYTES) return line.toString();
  let text = "";
  let copied = 0;
  for (let open = line.indexOf(QUOTE); open >= 0; ) {
    const close = closingQuote(line, open);
    if (close < 0) break;
    if (close - open > 2 * KEPT_BYTES) {
      // A cut at a space splits no escape, no character and no secret.
      const headEnd = Math.max(open + 1, line.subarray(0, open + KEPT_BYTES).lastIndexOf(SPACE));
      const space = line.subarray(0, close).indexOf(SPACE, close - KEPT_BYTES);
      text += line.toString("utf8", copied, headEnd);
      copied = space < 0 ? close : space;
    }
    open = line.indexOf(QUOTE, close + 1);
  }
  return text + line.toString("utf8", copied);
}

function closingQuote(line: Buffer, open: number): number {
  for (let at = line.indexOf(QUOTE, open + 1); at >= 0; at = line.indexOf(QUOTE, at + 1)) {
    let backslashes = 0;
    while (line[at - 1 - backslashes] === BACKSLASH) backslashes += 1;
    if (backslashes % 2 === 0) return at;
  }
  return -1;
}
