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

const EMPTY = sha256("");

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
    const names = new Set(this.#namesOf(files, presentNames));
    for (const file of names) {
      const history = this.#untilTakenOver(file, present);
      const start = history.findLastIndex((sha) => sha && this.#movedAway(file, sha, present)) + 1;
      for (const sha of history.slice(start)) if (sha && !this.#hasAnothersId(file, sha, id)) take(file, sha);
    }

    /** What led up to a version under some other name was this note too. */
    const takeUpTo = (file: string, sha: string): void => {
      take(file, sha);
      const history = names.has(file) ? [] : (this.past.histories.get(file) ?? []);
      for (const earlier of history.slice(0, history.lastIndexOf(sha)).reverse()) {
        if (!earlier || this.#hasAnothersId(file, earlier, id) || this.#movedAway(file, earlier, present)) break;
        take(file, earlier);
      }
    };
    for (const sha of this.#withId.get(id ?? "") ?? [])
      for (const file of this.#holders.get(sha) ?? []) takeUpTo(file, sha);

    // The same bytes under another name are a rename, unless they were copied to a note that is still there.
    // A map's iterator also visits what is added meanwhile, so this follows every rename.
    for (const { file, sha } of own.values()) {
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
  #movedAway(file: string, sha: string, present: readonly Kept[]): boolean {
    if (this.#ids.has(sha) || present.some((one) => one.sha === sha)) return false;
    const isHeir = (other: string): boolean =>
      other !== file &&
      present.every((one) => one.file !== other) &&
      this.#liveSha(other) !== undefined &&
      this.past.span(other, sha).fromMs > this.past.span(file, sha).fromMs &&
      !this.#heldTogether(file, other, sha);
    const live = notesWithBytes(this.indexes, sha).map(({ path }) => archiveName(this.indexes.settings, path));
    return [...(this.#holders.get(sha) ?? []), ...live].some(isHeir);
  }

  /** Whether two files were seen with these bytes at one time, which tells a copy from a rename. */
  #heldTogether(file: string, other: string, sha: string): boolean {
    const [one, two] = [this.past.span(file, sha), this.past.span(other, sha)];
    return Math.max(one.fromMs, two.fromMs) < Math.min(one.untilMs, two.untilMs);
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
