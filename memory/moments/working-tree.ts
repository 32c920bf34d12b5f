import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { enclosingCheckout, realFolder } from "../../notes/git.js";
import { listOf, textOf } from "../../notes/note.js";
import { pathWithin } from "../../notes/paths.js";
import { heldOn } from "../../promoters/facts/compare.js";

/** A session's last save, and the commit that follows it, may come a little after its last turn. */
const SLACK_MS = 15 * 60_000;

/** The files that an agent is working on. If its folder is not on this machine, nothing is known of them. */
export class WorkingTree {
  readonly #cwd: string | undefined;
  readonly #top: string | undefined;
  readonly #gitIndex: string | undefined;
  #tracked: string | undefined;

  constructor(cwd?: string) {
    this.#cwd = cwd && isAbsolute(cwd) && existsSync(cwd) ? realFolder(cwd) : undefined;
    const checkout = this.#cwd === undefined ? undefined : enclosingCheckout(this.#cwd);
    this.#top = checkout?.top ?? this.#cwd;
    this.#gitIndex = checkout && join(checkout.common, "index");
  }

  /** The working folder and those above it in the repository, which is where agents look for their instructions. */
  get folders(): string[] {
    const folders = this.#cwd ? [this.#cwd] : [];
    for (let folder = this.#cwd; folder && pathWithin(this.#top ?? folder, folder); folder = dirname(folder))
      folders.push(dirname(folder));
    return folders;
  }

  /** False for a note about one folder of the repository, when the agent works in another. */
  isFor({ fields }: NoteRecord): boolean {
    const folder = textOf(fields.folder);
    if (!folder || !this.#cwd || !this.#top || fields.session_id) return true;
    const own = join(this.#top, folder);
    return pathWithin(own, this.#cwd) !== undefined || pathWithin(this.#cwd, own) !== undefined;
  }

  /** Says which of the files that a note names are gone, and which were saved after it was last known to hold. */
  remarksOn(note: NoteRecord): string[] {
    const held = heldOn(note);
    const sinceMs =
      Date.parse(held.length > "YYYY-MM-DDThh".length ? held : `${held.slice(0, 10)}T23:59:59`) + SLACK_MS;
    const states = listOf(note.fields.files).map((file) => ({ file, state: this.#stateOf(file, sinceMs) }));
    const named = (wanted: string): string =>
      states.flatMap(({ file, state }) => (state === wanted ? file : [])).join(", ");
    const [gone, changed] = [named("gone"), named("changed")];
    return [gone && `Gone from the working tree since: ${gone}.`, changed && `Changed since: ${changed}.`].filter(
      Boolean,
    );
  }

  #stateOf(file: string, sinceMs: number): "gone" | "changed" | undefined {
    if (!this.#cwd || !this.#top) return undefined;
    const places = [this.#top, this.#cwd].map((folder) => resolve(folder, file));
    // A note is not a way to learn what lies outside the project.
    const inside = places.filter((path) => pathWithin(this.#top ?? "", path) !== undefined);
    const found = inside.find((path) => existsSync(path));
    if (found) return statSync(found).mtimeMs > sinceMs ? "changed" : undefined;
    return inside.length > 0 && !this.#mayLieDeeper(file) ? "gone" : undefined;
  }

  /** A note may give only the end of a path. Git's index has every tracked path in plain text, each ended by a zero. */
  #mayLieDeeper(file: string): boolean {
    if (!this.#gitIndex || !existsSync(this.#gitIndex)) return !file.includes("/");
    this.#tracked ??= readFileSync(this.#gitIndex, "utf8");
    return this.#tracked.includes(`/${file}\0`);
  }
}
