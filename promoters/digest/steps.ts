import { stripVTControlCharacters } from "node:util";
import type { Redactor } from "../../notes/redact/redact.js";
import { oneLine, shorten } from "../../notes/text.js";
import type { Action, Happening } from "../transcripts/events.js";
import { withoutWrapped } from "../transcripts/injected.js";
import { Hearsay } from "./hearsay.js";
import { linesWithin } from "./lines.js";
import { errorLine, landmarksOf, showsFailure } from "./output.js";
import { quotedDialogueAt } from "./pasted.js";
import { type PromptLine, promptLines } from "./prompt.js";
import { findingLines, proseLines } from "./reply.js";

/** What is kept of something that happened. All its text is redacted and short. */
export type Deed =
  | { kind: "prompt"; lines: PromptLine[]; quotesDialogue: boolean }
  /** A reply that is not closing was followed by a tool call. `unverified` has what each line only passes on. */
  | { kind: "reply"; said: string[]; unverified: (string | undefined)[]; isClosing: boolean; isSilent: boolean }
  /** The person stopped the agent. With `lines`, they said why at once. */
  | { kind: "stop"; about?: string; wasCommand?: boolean; lines: PromptLine[] }
  | { kind: "answer"; question: string; answer: string }
  | { kind: "plan"; said: string[] }
  | { kind: "todos"; open: string[] }
  | { kind: "command"; command: string; error?: string }
  | { kind: "edit"; files: string[] }
  | { kind: "landmark"; text: string }
  /** Any other use of a tool. */
  | { kind: "tool" };

export type Step = Deed & { turn: number; time?: Date };

/** No more of one text is read than this. It is cut between words, so that no secret is left too short to recognise. */
const MAX_READ_CHARS = 200_000;
const MAX_REPLY = { readChars: 30_000, keptChars: 8000 };

/** The only way from a transcript's text to a digest's: each field is redacted first, and shortened after. */
export class Condenser {
  secrets = 0;
  readonly #redactor: Redactor;
  readonly #hearsay = new Hearsay();

  constructor(redactor: Redactor) {
    this.#redactor = redactor;
  }

  #clean(text: string, maxChars = MAX_READ_CHARS): string {
    const head = text.length > maxChars ? text.slice(0, maxChars + 1).replace(/(?<!\S)\S*$/, "") : text;
    const redacted = this.#redactor(stripVTControlCharacters(head).replace(/[^\P{Cc}\t\n\r]|[\u200B\uFEFF]/gu, ""));
    this.secrets += redacted.kinds.length;
    return redacted.text;
  }

  line(text: string, maxChars = 200): string {
    return detached(shorten(oneLine(this.#clean(text, maxChars + 4000)), maxChars));
  }

  #promptLines(text: string, isPasted = false): PromptLine[] {
    return promptLines(this.#clean(text), isPasted).map((line) => ({ ...line, text: detached(line.text) }));
  }

  prompt({ text, isPasted }: Extract<Happening, { kind: "prompt" }>): Deed {
    if (!isPasted) this.#hearsay.trust(text);
    const quotesDialogue = quotedDialogueAt(text.slice(0, MAX_READ_CHARS)) !== undefined;
    return { kind: "prompt", lines: this.#promptLines(text, isPasted), quotesDialogue };
  }

  reply(text: string, isClosing: boolean): Deed {
    const clean = this.#clean(withoutWrapped(text).trim(), MAX_REPLY.readChars);
    const isSilent = /^(?:HEARTBEAT_OK|NO_REPLY|\[SILENT\])$/.test(clean);
    const said = keptOf(isClosing ? proseLines(clean) : findingLines(clean));
    return { kind: "reply", said, unverified: said.map((line) => this.#hearsay.in(line)), isClosing, isSilent };
  }

  /** A call is held until its result comes, so it is made small now. */
  action(action: Action): Action {
    switch (action.type) {
      case "command": {
        const [first = "", ...more] = this.#clean(action.command, 8000)
          .replace(/\\\r?\n/g, " ")
          .trim()
          .split("\n");
        return { ...action, command: detached(shorten(oneLine(first) + (more.length > 0 ? " …" : ""), 240)) };
      }
      case "edit":
        return { ...action, files: action.files.slice(0, 100).map((file) => this.line(file, 400)) };
      case "plan":
        return { ...action, text: detached(this.#clean(action.text, MAX_REPLY.readChars)) };
      case "todos":
        return { ...action, open: action.open.slice(0, 20).map((todo) => this.line(todo)) };
      default:
        return action;
    }
  }

  refusal(action: Action | undefined, words: string): Deed {
    const about = action?.type === "command" ? action.command : action?.type === "edit" ? action.files[0] : undefined;
    return { kind: "stop", about, wasCommand: action?.type === "command", lines: this.#promptLines(words) };
  }

  result(action: Action, { output, failed }: Extract<Happening, { kind: "result" }>): Deed[] {
    this.#hearsay.read(output);
    if (action.type === "command") {
      const { command } = action;
      this.#hearsay.trust(command);
      const statusIsHidden = failed === undefined || /\| ?(?:head|tail|tee|grep)\b/.test(command);
      if (failed || (statusIsHidden && showsFailure(output))) {
        return [{ kind: "command", command, error: detached(errorLine(this.#clean(output))) }];
      }
      const landmarks = /\b(?:git|gh|glab) /.test(command) ? landmarksOf(command, this.#clean(output, 20_000)) : [];
      return [
        { kind: "command", command },
        ...landmarks.map((text): Deed => ({ kind: "landmark", text: detached(text) })),
      ];
    }
    if (failed || action.type === "other") return [{ kind: "tool" }];
    if (action.type === "edit") return [{ kind: "edit", files: action.files }];
    if (action.type === "plan") return [{ kind: "plan", said: keptOf(proseLines(action.text)) }];
    return [{ kind: "todos", open: action.open }];
  }
}

/** The last line stays however long the reply is, since it may be a question. */
function keptOf(lines: readonly string[]): string[] {
  return linesWithin(lines, MAX_REPLY.keptChars, 1).map(detached);
}

/** A copy, since V8 keeps all of a long text alive for the sake of a slice. Lone surrogates become U+FFFD. */
function detached(text: string): string {
  return Buffer.from(text).toString();
}
