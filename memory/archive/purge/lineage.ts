// Which of the kept versions are one note's, whatever it was called at the time.
import { existsSync } from "node:fs";
import { concurrently } from "../../../archive/concurrently.js";
import type { Kept } from "../../../archive/erase.js";
import { archiveName, livePath, unexpiredName } from "../../../archive/names.js";
import type { Past } from "../../../archive/past.js";
import type { Indexes } from "../../../indexers/indexes.js";
import type { FileRecord } from "../../../indexers/metadata/record.js";
import { idOf } from "../../../notes/note.js";
import { decodeText, sha256 } from "../../../notes/text.js";
import { namesOf } from "../locate.js";
import { isConflictCopy, notesWithBytes } from "./copies.js";

/** Every empty file has these bytes, so they are no one note's. */
export const EMPTY = sha256("");

/** A stretch of time for which a file held one version. What no run has seen yet is dated `Infinity`. */
interface Span {
  file: string;
  /** In the file's history. */
  place: number;
  fromMs: number;
  untilMs: number;
}

export class Lineage {
  /** The `id` that each version states, if it states one. */
  readonly #ids = new Map<string, string>();
  /** The files that have held each version. */
  readonly #holders = new Map<string, string[]>();
  readonly #withId = new Map<string, string[]>();
  /** The names that each has had under `.expired/`. */
  readonly #expiredNames = new Map<string, string[]>();
  readonly #conflictNames: string[] = [];

  private constructor(
    readonly indexes: Indexes,
    readonly past: Past,
  ) {}

  /** Reads every version once, since only its bytes say whose it was when it was renamed and edited between two runs. */
  static async of(indexes: Indexes, past: Past): Promise<Lineage> {
    const lineage = new Lineage(indexes, past);
    for (const [file, history] of past.histories) {
      for (const sha of new Set(history)) if (sha && sha !== EMPTY) append(lineage.#holders, sha, file);
      if (/conflict/i.test(file)) lineage.#conflictNames.push(file);
      if (file !== unexpiredName(file)) append(lineage.#expiredNames, unexpiredName(file), file);
    }
    await concurrently([...lineage.#holders.keys()], async (sha) => {
      const text = decodeText((await past.read(sha)) ?? Buffer.alloc(0));
      const id = /\bid["']?\s*:/i.test(text) ? idOf(text) : undefined;
      // A slice would keep the whole text in memory.
      if (id) lineage.#ids.set(sha, Buffer.from(id).toString());
    });
    for (const [sha, id] of lineage.#ids) append(lineage.#withId, id, sha);
    return lineage;
  }

  /** The versions of a note, given as its live files or its last version. Its present ones are among them. */
  versionsOf(files: readonly FileRecord[]): Kept[] {
    const { settings } = this.indexes;
    const present = files.map(({ path, sha }) => ({ file: archiveName(settings, path), sha }));
    const presentNames = new Set(present.map(({ file }) => file));
    const id = files[0]?.id;
    const own = new Map<string, Kept>();
    const take = (file: string, sha: string): unknown => own.set(`${sha} ${file}`, { file, sha });

    for (const { file, sha } of present) take(file, sha);
    for (const file of this.#namesOf(files, presentNames)) {
      const history = this.#untilTakenOver(file, present);
      const start = history.findLastIndex((_, place) => this.#movedAway(file, place, present)) + 1;
      for (const sha of history.slice(start)) if (sha && !this.#hasAnothersId(file, sha, id)) take(file, sha);
    }

    /** What led up to one of its versions was this note too. */
    const takeUpTo = (file: string, sha: string): void => {
      take(file, sha);
      const history = this.past.histories.get(file) ?? [];
      for (const span of this.#spansOf(file, sha)) {
        for (let place = span.place - 1; place >= 0; place--) {
          const earlier = history[place];
          if (!earlier || own.has(`${earlier} ${file}`)) break;
          if (this.#hasAnothersId(file, earlier, id) || this.#movedAway(file, place, present)) break;
          take(file, earlier);
        }
      }
    };
    for (const sha of this.#withId.get(id ?? "") ?? [])
      for (const file of this.#holders.get(sha) ?? []) takeUpTo(file, sha);

    // The same bytes under another name are a rename, unless they were copied to a note that is still there.
    // A map's iterator also visits what is added meanwhile, so this follows every rename.
    for (const { file, sha } of own.values()) {
      takeUpTo(file, sha);
      for (const other of this.#holders.get(sha) ?? []) {
        const live = this.#liveSha(other);
        const isCopy = live !== undefined && (live === sha || this.#heldTogether(file, other, sha));
        if (!isCopy && !own.has(`${sha} ${other}`)) takeUpTo(other, sha);
      }
    }
    return [...own.values()].filter(({ sha }) => sha !== EMPTY);
  }

  /** Its present names, and the vacant ones that were its own or a sync conflict's copy's. */
  #namesOf(files: readonly FileRecord[], present: ReadonlySet<string>): string[] {
    const isVacant = (file: string): boolean => !existsSync(livePath(this.indexes.settings, file) ?? "");
    const names = files
      .flatMap((one) => namesOf(this.indexes, one))
      .filter((file) => present.has(file) || isVacant(file));
    const conflicts = this.#conflictNames.filter((file) => names.some((name) => isConflictCopy(file, name)));
    return [...names, ...conflicts].flatMap((file) => [file, ...(this.#expiredNames.get(file) ?? [])]);
  }

  /** The name of a deleted note may be a live one's by now, and the later versions then are too. */
  #untilTakenOver(file: string, present: readonly Kept[]): (string | null)[] {
    const history = this.past.histories.get(file) ?? [];
    const isOwn = (sha: string | null): boolean => present.some((one) => one.sha === sha);
    const live = this.#liveSha(file);
    return live === undefined || isOwn(live) ? history : history.slice(0, history.findLastIndex(isOwn) + 1);
  }

  /** Whether a version of `file` went on as another note that is still there, after which `file` was used anew. */
  #movedAway(file: string, place: number, present: readonly Kept[]): boolean {
    const sha = this.past.histories.get(file)?.[place];
    if (!sha || this.#ids.has(sha) || present.some((one) => one.sha === sha)) return false;
    const end = this.#lastFileOf(this.#arrivalOf(file, place));
    return end !== undefined && this.#liveSha(end) !== undefined && present.every((one) => one.file !== end);
  }

  /** Where the version next appeared under another name, once this file no longer held it. */
  #arrivalOf(file: string, place: number): Span | undefined {
    const sha = this.past.histories.get(file)?.[place];
    if (!sha) return undefined;
    const live = notesWithBytes(this.indexes, sha).map(({ path }) => archiveName(this.indexes.settings, path));
    const others = new Set([...(this.#holders.get(sha) ?? []), ...live].filter((other) => other !== file));
    if (others.size === 0) return undefined;
    const leftMs = this.past.timesOf(file)[place + 1] ?? Number.POSITIVE_INFINITY;
    const later = [...others].flatMap((other) => this.#spansOf(other, sha)).filter(({ fromMs }) => fromMs >= leftMs);
    return later.sort((a, b) => a.fromMs - b.fromMs)[0];
  }

  /** Follows a note forwards from that span, through its edits and renames. Undefined if it was deleted. */
  #lastFileOf(start: Span | undefined): string | undefined {
    const visited = new Set<string>();
    let at: Pick<Span, "file" | "place"> | undefined = start;
    while (at && !visited.has(`${at.place} ${at.file}`)) {
      const { file, place }: Pick<Span, "file" | "place"> = at;
      visited.add(`${place} ${file}`);
      const history = this.past.histories.get(file) ?? [];
      if (history[place] === null) return undefined;
      const isPresent = place === history.length - 1 && history[place] === this.#liveSha(file);
      if (isPresent || place === history.length) return file;
      at = this.#arrivalOf(file, place) ?? { file, place: place + 1 };
    }
    return undefined;
  }

  #spansOf(file: string, sha: string): Span[] {
    const history = this.past.histories.get(file) ?? [];
    const live = this.#liveSha(file);
    const times = this.past.timesOf(file);
    const timeAt = (place: number): number => times[place] ?? Number.POSITIVE_INFINITY;
    return (history.at(-1) === live ? history : [...history, live]).flatMap((one, place) =>
      one === sha ? { file, place, fromMs: timeAt(place), untilMs: timeAt(place + 1) } : [],
    );
  }

  /** Whether two files were seen with these bytes at one time, which tells a copy from a rename. */
  #heldTogether(file: string, other: string, sha: string): boolean {
    const overlap = (a: Span, b: Span): boolean => Math.max(a.fromMs, b.fromMs) < Math.min(a.untilMs, b.untilMs);
    const theirs = this.#spansOf(other, sha);
    return this.#spansOf(file, sha).some((ours) => theirs.some((span) => overlap(ours, span)));
  }

  /** An id that is not the note's own was only edited, unless it is known by another name or its file was deleted. */
  #hasAnothersId(file: string, sha: string, ownId: string | undefined): boolean {
    const id = this.#ids.get(sha);
    if (id === undefined || id === ownId) return false;
    const history = this.past.histories.get(file) ?? [];
    const wasDeleted = history[history.findLastIndex((one) => one && this.#ids.get(one) === id) + 1] === null;
    const holders = (this.#withId.get(id) ?? []).flatMap((one) => this.#holders.get(one) ?? []);
    return wasDeleted || holders.some((other) => other !== file) || this.indexes.metadata.byKey(id) !== undefined;
  }

  #liveSha(file: string): string | undefined {
    const { settings, metadata } = this.indexes;
    return metadata.byPath(livePath(settings, file) ?? file)?.sha;
  }
}

function append(lists: Map<string, string[]>, key: string, value: string): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
