import type { Day } from "../../notes/dates.js";
import { readFrontmatter } from "../../notes/frontmatter.js";
import { renderNote } from "../../notes/frontmatter-edit.js";
import { listOf, textOf } from "../../notes/note.js";
import { oneLine } from "../../notes/text.js";
import { CODE_SPAN, codeSpan, type Failure, parseFailure, spanText } from "./wording.js";

/** The hand-over stands under the title, each line under its own label. */
const HAND_OVER_LABELS = { goal: "Goal", result: "Result", next: "Next" } as const;

/** All but the first two are format 1's, which kept no dialogue. Older machines still send them. */
const HEADINGS = {
  dialogue: "Dialogue",
  changed: "Changed",
  asked: "Asked",
  decided: "Decided",
  failed: "Failed and fixed",
  outcome: "Outcome",
  open: "Left open",
} as const;

/** Stated in the frontmatter. A digest that states none is of format 1. */
const DIGEST_FORMAT = 2;

const SPEAKER_LABELS = { user: "User", agent: "Agent", pasted: "Pasted" } as const;

export type Section = keyof typeof HAND_OVER_LABELS | keyof typeof HEADINGS;

export const SECTIONS = Object.keys({ ...HAND_OVER_LABELS, ...HEADINGS }) as Section[];
export const MARKS = ["correction", "decision", "unverified"] as const;
export const REPLIES = ["remark", "answer", "report"] as const;
export const SPEAKERS = ["user", "agent", "pasted", "tool"] as const;

/** One line of a digest. A turn of several paragraphs is several statements with one `turn`. */
export interface Statement {
  section: Section;
  /** Only `user` is the person's own word. `pasted` came in their turn. `tool` is what code wrote or picked out. */
  speaker: (typeof SPEAKERS)[number];
  text: string;
  /**
   * A correction follows an interruption or a refused tool call. A decision is an answered question or an approved plan.
   * An unverified line passes on a command that the agent read in a tool's output, and never ran.
   */
  mark?: (typeof MARKS)[number];
  /** What a correction stopped, the question that a decision answers, or that command. */
  about?: string;
  /**
   * A remark is made between tool calls. An answer closes the agent's turn, and a report closes one in which it edited
   * files. The result is picked by this, and the file does not keep it.
   */
  reply?: (typeof REPLIES)[number];
  /** The line of the transcript, from 1; in a database, the row's place in its session. */
  turn: number;
  /** The subagent's transcript, where the turn is not in the session's own. */
  subagent?: string;
  /** The local day of the turn, which in a resumed session may be long after `created`. */
  day: Day;
}

export interface Digest {
  /** Empty until the hand-over is added, unless the agent gave one. */
  title: string;
  /** The agent that wrote the transcript, such as `claude-code`. */
  source: string;
  sessionId: string;
  project?: string;
  /** The same for every clone of the project, on any machine. */
  projectKey?: string;
  branch?: string;
  /** Where the agent was started, and that folder within its repository, if it is not the top. */
  cwd?: string;
  folder?: string;
  /** No person was there: a script, a timer or another agent wrote the prompts. */
  unattended?: boolean;
  /** From 2, for the turns that came after an earlier digest of the session was edited, forgotten or removed. */
  part?: number;
  /** The first and last turns, as ISO instants. */
  created: string;
  ended: string;
  /** A day, or `never`. */
  expires: string;
  transcript: string;
  statements: Statement[];
}

export interface ParsedStatement extends Statement {
  /** Counted from 1, in the digest's file. */
  line: number;
  /** What failed, and what fixed it if anything did. */
  failure?: Failure;
}

export interface ParsedDigest extends Digest {
  statements: ParsedStatement[];
}

const MARKER = /^<!-- turn (\d+)(?: of subagent (\d+))?(?: on (\d{4}-\d\d-\d\d))? -->$/;
const LABEL = new RegExp(`^(User|Agent|Pasted)(?: \\((${MARKS.join("|")})(?: on ${CODE_SPAN})?\\))?: `);

export function isHandOver({ section }: Pick<Statement, "section">): boolean {
  return section in HAND_OVER_LABELS;
}

/** The digest's identity as a note. It stays the same wherever the file is moved. */
export function digestId({ source, sessionId, part }: Pick<Digest, "source" | "sessionId" | "part">): string {
  return `${source}-${sessionId}${part ? `-part-${part}` : ""}`;
}

/** Every statement is one list item on one line, so nothing that it quotes can pose as a heading, marker or fence. */
export function renderDigest(digest: Digest): string {
  const subagents = [...new Set(digest.statements.flatMap(({ subagent }) => subagent ?? []))];
  const lines = [`# ${inline(digest.title)}`];
  let day: Day | undefined;
  for (const section of SECTIONS) {
    let place: string | undefined;
    for (const statement of digest.statements.filter((one) => one.section === section)) {
      const of = statement.subagent ? ` of subagent ${subagents.indexOf(statement.subagent) + 1}` : "";
      const turn = `turn ${statement.turn}${of}`;
      if (place === undefined && section in HEADINGS)
        lines.push("", `## ${HEADINGS[section as keyof typeof HEADINGS]}`);
      if (statement.day !== day) lines.push(`<!-- ${turn} on ${statement.day} -->`);
      else if (turn !== place) lines.push(`<!-- ${turn} -->`);
      lines.push(lineOf(statement));
      [place, day] = [turn, statement.day];
    }
  }
  const { source, project, branch, created, ended, expires, transcript } = digest;
  const fields = { id: digestId(digest), tier: "session", category: "session-summary", source, project, branch };
  const origin = {
    format: digest.statements.some(({ section }) => section === "dialogue") ? DIGEST_FORMAT : undefined,
    project_key: digest.projectKey,
    cwd: digest.cwd,
    folder: digest.folder,
    session_id: digest.sessionId,
    part: digest.part,
    unattended: digest.unattended || undefined,
    transcript,
    subagents: subagents.length > 0 ? subagents : undefined,
  };
  return renderNote({ ...fields, created, ended, expires, ...origin }, lines.join("\n"));
}

/** The statement as its line in the file. */
export function lineOf(statement: Statement): string {
  return `- ${labelOf(statement)}${inline(statement.text)}`;
}

function labelOf({ section, speaker, mark, about }: Statement): string {
  if (section in HAND_OVER_LABELS) return `${HAND_OVER_LABELS[section as keyof typeof HAND_OVER_LABELS]}: `;
  if (speaker === "tool") return "";
  const detail = mark ? ` (${mark}${about ? ` on ${codeSpan(inline(about))}` : ""})` : "";
  return `${SPEAKER_LABELS[speaker]}${detail}: `;
}

/** An open comment would hide the lines after it in a markdown viewer. */
function inline(text: string): string {
  return oneLine(text.replace(/\p{Cc}/gu, " ")).replace(/<(\\*!--)/g, "<\\$1");
}

function restored(text: string): string {
  return text.replace(/<\\(\\*!--)/g, "<$1");
}

/** Undefined for any other note, scribe's day files among them. Lines that a person added in another shape are passed over. */
export function parseDigest(text: string): ParsedDigest | undefined {
  const { fields, bodyStart } = readFrontmatter(text);
  const sessionId = textOf(fields.session_id);
  if (!sessionId) return undefined;
  const subagents = listOf(fields.subagents);
  const created = textOf(fields.created) ?? "";
  const firstLine = text.slice(0, bodyStart).split("\n").length;
  const statements: ParsedStatement[] = [];
  let title: string | undefined;
  /** Unset under a heading that a person added. */
  let section: Section | "hand-over" | undefined = "hand-over";
  let place: Pick<Statement, "turn" | "subagent" | "day"> = { turn: 0, day: created.slice(0, 10) };

  for (const [offset, raw] of text.slice(bodyStart).split("\n").entries()) {
    const line = raw.trimEnd();
    const [, turn, subagent, day = place.day] = MARKER.exec(line) ?? [];
    if (turn) place = { turn: Number(turn), subagent: subagents[Number(subagent) - 1], day };
    else if (line.startsWith("# ")) title ??= restored(line.slice(2));
    else if (line.startsWith("## ")) section = keyOf(HEADINGS, line.slice(3));
    else if (section && line.startsWith("- ")) {
      const item = section === "hand-over" ? parseHandOver(line) : { section, ...parseItem(line) };
      if (item) statements.push({ ...item, ...place, line: firstLine + offset });
    }
  }
  return {
    title: title ?? sessionId,
    source: textOf(fields.source) ?? "",
    sessionId,
    project: textOf(fields.project),
    projectKey: textOf(fields.project_key),
    branch: textOf(fields.branch),
    cwd: textOf(fields.cwd),
    folder: textOf(fields.folder),
    unattended: textOf(fields.unattended) === "true",
    part: Number(textOf(fields.part)) || undefined,
    created,
    ended: textOf(fields.ended) ?? created,
    expires: textOf(fields.expires) ?? "never",
    transcript: textOf(fields.transcript) ?? "",
    statements,
  };
}

function keyOf<Key extends string>(labels: Record<Key, string>, label: string): Key | undefined {
  return (Object.keys(labels) as Key[]).find((key) => labels[key].toLowerCase() === label.toLowerCase());
}

function parseHandOver(line: string): Pick<Statement, "section" | "speaker" | "text"> | undefined {
  const [, label = "", text = ""] = /^- (\w+): (.*)/.exec(line) ?? [];
  const section = keyOf(HAND_OVER_LABELS, label);
  return section && { section, speaker: "tool", text: restored(text) };
}

/** Reads one list item of a digest, below its hand-over. */
export function parseItem(line: string): Pick<ParsedStatement, "speaker" | "text" | "mark" | "about" | "failure"> {
  const item = line.slice("- ".length);
  const label = LABEL.exec(item);
  const text = restored(item.slice(label?.[0].length));
  const speaker = keyOf(SPEAKER_LABELS, label?.[1] ?? "");
  if (!label || !speaker)
    return { speaker: "tool", text, failure: text.startsWith("`") ? parseFailure(text) : undefined };
  const about = spanText(label);
  return { speaker, text, mark: label[2] as Statement["mark"], about: about && restored(about) };
}
