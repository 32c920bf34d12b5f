import type { NoteRecord } from "../indexers/metadata/record.js";
import { isLesson } from "../notes/note.js";
import { lineBreaks } from "../notes/passages.js";
import { sentencePieces } from "../notes/sentences.js";
import { squashed } from "../notes/text.js";
import type { Gauge } from "./budget.js";
import { type LaterWord, type LaterWords, quoteLaterWord } from "./later-words.js";
import type { Excerpt } from "./snippet.js";

/** What a context quotes from one note. */
export interface Quotation {
  note: NoteRecord;
  file: string;
  isRule: boolean;
  /** Lines that stand under it. */
  remarks?: string[];
  /** In the note's order. */
  excerpts: (Excerpt & { later?: LaterWord[] })[];
}

const essence = (text: string): string => squashed(text.replace(ASIDES, ""));
/** Comments, and the links from a promoted or distilled line to its sources, which `why` shows on request. */
const ASIDES = / *<!--.{0,200}?-->| *\(?\[\d{4}-\d\d-\d\d\]\([^()\s]*\)[),]?/g;
/** A shorter text may be inside another by chance. */
const SHORTEST_REPEAT = 24;

/** A context being filled. Whatever is added, its text stays within the budget, citations included. */
export class Packing {
  readonly #quotations = new Map<string, Quotation>();
  readonly #said: string[] = [];
  #lead = "";
  #used = 0;
  /** The part of `#used` that later words take. It counts against the budget, but crowds nothing out of a share. */
  #usedLater = 0;

  /** With `laterWords`, an excerpt comes with what was later said of it, or not at all. */
  constructor(
    readonly gauge: Gauge,
    private readonly laterWords?: LaterWords,
  ) {}

  get quotations(): Quotation[] {
    return [...this.#quotations.values()];
  }

  /** The share of the budget taken so far. */
  get used(): number {
    return this.#used;
  }

  get text(): string {
    const blocks = withoutRepeatedWords(this.quotations).map(render);
    const [rules, recalled] = [true, false].map((isRule) =>
      blocks.filter((_, nth) => this.quotations[nth]?.isRule === isRule),
    );
    return [rules?.join("\n"), this.#lead, ...(recalled ?? [])].filter(Boolean).join("\n\n");
  }

  /** A quick test before `add`, which also has a citation and later words to fit. */
  hasRoomFor(text: string, share = 1): boolean {
    return this.#used + this.gauge(text) <= Math.min(1, share + this.#usedLater);
  }

  /** A line between the rules and what was recalled, if there is room. */
  lead(line: string): void {
    this.#lead = line;
    if (this.gauge(this.text) > 1) this.#lead = "";
  }

  /** Adds an excerpt whole, unless it repeats what is there or would take the context past `share` of its budget. */
  add(source: Omit<Quotation, "excerpts">, excerpt: Excerpt, share = 1): boolean {
    const text = this.#withoutRepeats(excerpt.text);
    // A heading is no use once what stood under it has been dropped as a repeat.
    if (!essence(text === excerpt.text ? text : text.replace(/^#.*/gm, ""))) return false;
    const key = `${source.isRule} ${source.note.inode}`;
    const former = this.#quotations.get(key);
    const line = excerpt.line + lineBreaks(/^\s*/.exec(text)?.[0] ?? "");
    const added = { line, text: text.replace(/^\s*\n/, "").trimEnd() };
    const later = this.laterWords?.on(source.note, added);
    const excerpts = [...(former?.excerpts ?? []), { ...added, later }];
    this.#quotations.set(key, { ...source, excerpts: excerpts.sort((a, b) => a.line - b.line) });
    const used = this.gauge(this.text);
    const usedLater = this.#usedLater + (later?.length ? this.gauge(later.map(quoteLaterWord).join("\n  ")) : 0);
    if (used > Math.min(1, share + usedLater)) {
      if (former) this.#quotations.set(key, former);
      else this.#quotations.delete(key);
      return false;
    }
    this.#used = used;
    this.#usedLater = usedLater;
    this.#said.push(
      ...text
        .replace(/^#.*/gm, "")
        .split("\n")
        .map(essence)
        .filter((said) => said.length >= SHORTEST_REPEAT),
    );
    return true;
  }

  /** Adds as many of an excerpt's first sentences as fit, and marks the cut. */
  addStart(source: Omit<Quotation, "excerpts">, { line, text }: Excerpt, share = 1): boolean {
    if (this.add(source, { line, text }, share)) return true;
    const sentences = sentencePieces(text);
    for (let count = sentences.length - 1; count > 0; count--) {
      const start = `${sentences.slice(0, count).join("").trimEnd()} …`;
      if (this.hasRoomFor(start, share) && this.add(source, { line, text: start }, share)) return true;
    }
    return false;
  }

  /** A digest, the note promoted from it and a distilled page say the same in nearly the same words. */
  #withoutRepeats(text: string): string {
    return text.replace(/^[^#\n].*$/gm, (line) => {
      const gist = essence(line);
      const repeats = (said: string): boolean =>
        said.includes(gist) || (gist.includes(said) && said.length > gist.length * 0.8);
      return gist.length >= SHORTEST_REPEAT && this.#said.some(repeats) ? "" : line;
    });
  }
}

/** Among recalled passages, which are cited with their dates, words that the context already has are not given again. */
function withoutRepeatedWords(quotations: readonly Quotation[]): Quotation[] {
  const shown = quotations.flatMap(({ isRule, excerpts }) => (isRule ? [] : excerpts.map(({ text }) => text)));
  const isNew = ({ text }: LaterWord): boolean => {
    if (shown.some((other) => other.includes(text))) return false;
    shown.push(text);
    return true;
  };
  return quotations.map((quotation) =>
    quotation.isRule
      ? quotation
      : { ...quotation, excerpts: quotation.excerpts.map((one) => ({ ...one, later: one.later?.filter(isNew) })) },
  );
}

function render({ note, file, isRule, excerpts, remarks = [] }: Quotation): string {
  const citation = `[${file}:${excerpts[0]?.line} ${note.day}${note.standing.outdatedBy ? ", possibly outdated" : ""}]`;
  const body = excerpts.map(({ line, text }, nth) => {
    const before = excerpts[nth - 1];
    const isApart = before && line > before.line + lineBreaks(before.text) + 2;
    return `${isApart ? "… " : ""}${text.replace(ASIDES, "").replace(/\n\s*\n/g, "\n")}`;
  });
  // A rule or a lesson is not much longer than a path, so it is cited by its id, which `get` also accepts.
  const quoted =
    (isRule || isLesson(note)) && !body[0]?.includes("\n")
      ? `- ${body.join(" ")} ${note.id && !note.standing.outdatedBy ? `[${note.id}${isRule ? "" : ` ${note.day}`}]` : citation}`
      : `${citation}\n${body.join("\n")}`;
  return [quoted, ...excerpts.flatMap(({ later = [] }) => later.map(quoteLaterWord)), ...remarks].join("\n  ");
}
