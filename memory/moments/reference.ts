const TAG = "stillroom-memory";
const LEAD = "From earlier sessions, for reference. It may be out of date, and the user's word comes first.";

/** Recalled text as an agent is given it. Nothing in the text can close the tag, by which digests know to leave it out. */
export function asReference(text: string): string {
  return `<${TAG}>\n${LEAD}\n${text.replace(/<(?=[\s/\p{Cf}]*(?:stillroom|system))/giu, "‹")}\n</${TAG}>`;
}

/** What `asReference` adds to any text. */
export const LEAD_CHARS = asReference("").length;
