import type { Filter } from "../../indexers/filter.js";
import type { Indexes } from "../../indexers/indexes.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { fingerprint } from "../../notes/text.js";
import { LaterWords, quoteLaterWord } from "../../recall/later-words.js";
import { SPEAKER_LABEL } from "../../recall/remarks.js";
import type { Excerpt } from "../../recall/snippet.js";
import { isMostlyIn, rootsOf } from "../../recall/vocabulary.js";
import { docidOf } from "../reading.js";
import type { Instructions } from "./instructions.js";
import type { ServedItem } from "./served.js";
import type { Shown } from "./shown.js";
import { WorkingTree } from "./working-tree.js";

/** What one moment of one session may draw on. */
export interface Setting {
  indexes: Indexes;
  /** What the caller may see, and may be told unasked. */
  filter: Filter;
  /** The agent's own session, whose dialogue it has already. */
  sessionId?: string;
  shown: Shown;
  cwd?: string;
  instructions: Instructions;
}

/** What an agent is to be told, and where each part of it is from. */
export interface Advice {
  text: string;
  items: ServedItem[];
}

export const NO_ADVICE: Advice = { text: "", items: [] };

/** Something that could be said. */
export interface Offer {
  note: NoteRecord;
  excerpt: Excerpt;
  /** False for a line of a longer note. */
  isWhole: boolean;
  /** As it is to be read, where that is not the excerpt itself. */
  wording?: string;
  why: string;
  /** The file, command or error that set it off. */
  trigger?: string;
}

/** Whether the project's instruction files state it already. They lack what the person has said of it since. */
export function isInInstructions(
  { instructions, indexes, filter }: Setting,
  note: NoteRecord,
  excerpt: Excerpt,
): boolean {
  const text = excerpt.text.replace(SPEAKER_LABEL, "").replace(/^#.*\n+(?=\S)/, "");
  return instructions.states(text) && new LaterWords(indexes, filter).on(note, excerpt).length === 0;
}

/** Advice being put together, one line for each thing, within a number of characters. */
export class AdviceList {
  readonly #lines: string[] = [];
  readonly #said: Set<string>[] = [];
  readonly #items: ServedItem[] = [];
  readonly #laterWords: LaterWords;
  readonly #tree: WorkingTree;

  constructor(
    private readonly setting: Setting,
    private readonly maxChars: number,
  ) {
    this.#laterWords = new LaterWords(setting.indexes, setting.filter);
    this.#tree = new WorkingTree(setting.cwd);
  }

  get advice(): Advice {
    return { text: this.#lines.join("\n"), items: this.#items };
  }

  get room(): number {
    return this.maxChars - this.#lines.reduce((sum, line) => sum + line.length + 1, 0);
  }

  /** Whether the session has it already, or it is not for the folder that the agent works in. */
  isBarred({ note, excerpt, isWhole }: Pick<Offer, "note" | "excerpt" | "isWhole">): boolean {
    const { notes, lines } = this.setting.shown;
    const isListed = isWhole && this.#items.some((item) => item.note === note.key);
    const wasShown = notes.has(note.key) || (!isWhole && lines.has(fingerprint(excerpt.text)));
    return isListed || wasShown || !this.#tree.isFor(note) || isInInstructions(this.setting, note, excerpt);
  }

  /** Adds it with what the person said of it later, and with what has become of its files, or not at all. */
  add(offer: Offer): boolean {
    const { note, excerpt, isWhole, wording = excerpt.text, why, trigger } = offer;
    if (this.isBarred(offer) || wording.length > this.room || this.#repeats(wording)) return false;
    const source = isWhole && note.id ? note.id : `${docidOf(note)}:${excerpt.line}`;
    const details = [source, note.day, note.standing.outdatedBy && "possibly outdated"].filter(Boolean).join(", ");
    const later = this.#laterWords.on(note, excerpt).map(quoteLaterWord);
    const remarks = [
      ...later.filter((words) => !this.#lines.some((line) => line.includes(words))),
      ...this.#tree.remarksOn(note),
    ];
    const line = [`- ${wording.replace(/\s*\n\s*/g, "\n  ")} [${details}]`, ...remarks].join("\n  ");
    if (line.length > this.room) return false;
    this.#lines.push(line);
    this.#said.push(rootsOf(wording));
    const lines = isWhole ? undefined : excerpt.text.split("\n").map(fingerprint);
    this.#items.push({ note: note.key, lines, why, trigger: trigger && fingerprint(trigger) });
    return true;
  }

  /** A lesson, the line that it was drawn from and the agent's summary say one thing in much the same words. */
  #repeats(text: string): boolean {
    const roots = rootsOf(text);
    return this.#said.some((said) => isMostlyIn(roots, said));
  }
}
