/** What a tool call does, whatever its agent calls it. */
export type Action =
  | { type: "command"; command: string }
  | { type: "edit"; files: string[] }
  | { type: "plan"; text: string }
  | { type: "todos"; open: string[] }
  | { type: "other"; name: string };

/** What a transcript says about its session. Of each fact, the first given counts; of titles, the last. */
export interface SessionFacts {
  cwd?: string;
  branch?: string;
  /** The URL of the repository's origin. */
  origin?: string;
  /** The folder that the session's worktree was made from. */
  mainFolder?: string;
  title?: string;
  /** A script or a timer started it. */
  unattended?: boolean;
  /** Its prompts are another agent's. */
  delegated?: boolean;
}

export type Happening =
  | ({ kind: "session" } & SessionFacts)
  /**
   * Free of injected text. `id` is the same in every copy of the prompt, in whichever file. `isPasted`: the transcript
   * shows that the person did not type it, as with a plan that they approved.
   */
  | { kind: "prompt"; text: string; id?: string; isPasted?: boolean }
  | { kind: "reply"; text: string }
  | { kind: "call"; callId: string; action: Action; byUser?: boolean }
  /** `failed` is unset where the transcript does not say. */
  | { kind: "result"; callId: string; output: string; failed?: boolean }
  /** The person refused a call, perhaps saying why. */
  | { kind: "refusal"; callId: string; words: string }
  | { kind: "interruption" }
  /** The person answered a question that a tool put to them. */
  | { kind: "answer"; question: string; answer: string }
  | { kind: "link"; url: string }
  /** All from that turn on was taken back. */
  | { kind: "rewind"; toTurn: number }
  /** A kind of record, or a version, that the reader was not written for. */
  | { kind: "unknown"; what: string }
  | { kind: "skipped"; reason: "broken" | "too long" };

/** Every reader turns its agent's records into these. Their text is not yet redacted. */
export type TranscriptEvent = Happening & { turn: number; time?: Date };

/** One file, or one session's rows. Reading throws only if it cannot be opened, never for what it holds. */
export interface Readable {
  path: string;
  read(): AsyncIterable<TranscriptEvent>;
}

/** A session that was found, and not yet read. */
export interface Transcript extends Readable {
  /** The agent that wrote it. */
  source: string;
  sessionId: string;
  /** Differs whenever it or a subagent's transcript has changed. */
  stamp: string;
  modifiedMs: number;
  /** Where that is known without reading it. */
  startedMs?: number;
  subagents: Readable[];
  /** Of two transcripts of one session the newer counts, unless the other is preferred. */
  isPreferred?: boolean;
}

/** What a search for transcripts reports to, and may lean on. */
export interface Search {
  /** Something could not be looked at. The search goes on. */
  problem(path: string, error: unknown): void;
  /** A fact about a file that never changes, worked out once and then kept between runs. */
  remember(path: string, workOut: () => Promise<string | undefined>): Promise<string | undefined>;
}
