import { RELEVANCE_THRESHOLD } from "../../recall/confidence.js";
import { ask, type Firing, projectName, type Reply } from "./call.js";
import { asReference } from "./reference.js";
import { type Shown, shownTo } from "./shown.js";

/** Nobody asked for this recall, so a false alarm costs more than it does in a search. */
const MIN_CONFIDENCE = (1 + RELEVANCE_THRESHOLD) / 2;
const MIN_SHARE = 0.8;
const MAX_CHARS = 900;
/** "Yes" and "go on" ask for nothing. */
const SHORTEST_PROMPT = 10;
/** A request stands before or after what was pasted with it, so this much of each end is the query. */
const END_CHARS = 400;

/** A few lines that bear on the prompt, if the service is sure of them and the session has not had them yet. */
export async function recallForPrompt(firing: Firing): Promise<Reply> {
  const prompt = firing.prompt.replace(/^\s*\/[\w:-]+(?=\s|$)/, "").trim();
  const shown = shownTo(firing.paths, firing.sessionId);
  if (!firing.remote || prompt.length < SHORTEST_PROMPT || shown.isFull) return {};
  const { text, sources } = await ask(firing, "context", {
    query: prompt.length > 2 * END_CHARS ? `${prompt.slice(0, END_CHARS)}\n${prompt.slice(-END_CHARS)}` : prompt,
    project: await projectName(firing),
    exceptSession: firing.sessionId,
    plain: true,
    rules: false,
    minConfidence: MIN_CONFIDENCE,
    minShare: MIN_SHARE,
    maxChars: MAX_CHARS,
  });
  const ruled = sources.filter(({ id }) => shown.has(id)).map(({ file }) => `[${file}:`);
  const quotations = text
    .split("\n\n")
    .filter((quotation) => !ruled.some((citation) => quotation.startsWith(citation)))
    .flatMap((quotation) => takeNews(quotation, shown));
  return quotations.length > 0 ? { context: asReference(quotations.join("\n\n")) } : {};
}

/** A citation and its lines, less those that were shown. Headings and quoted evidence alone are no news. */
function takeNews(quotation: string, shown: Shown): string[] {
  const [citation, ...lines] = quotation.split("\n");
  const fresh = lines.filter((line) => !shown.has(line));
  const isNews = fresh.length === lines.length ? fresh.length > 0 : fresh.some((line) => !/^(?:… )?[#>]/.test(line));
  if (!isNews) return [];
  shown.add(fresh);
  return [[citation, ...fresh].join("\n")];
}
