import { z } from "zod";
import { narrowedToWrite } from "../access/caller.js";
import { StillroomError } from "../notes/errors.js";
import type { Fields } from "../notes/frontmatter.js";
import { ownerKey } from "../notes/scope.js";
import { sha256 } from "../notes/text.js";
import { keyInput, scopeInput, timeInput } from "./inputs.js";
import { EVERY_NOTE, idInput, noteAt, refuseIfShared } from "./memory.js";
import { detailsInput, fieldsOf, memoryTierInput, textInput } from "./memory-file.js";
import type { Session } from "./operation.js";
import { openScreen } from "./screen.js";

export const rememberInput = z.object({
  text: textInput.describe("What to remember, worded to make sense on its own. Secrets in it are masked."),
  externalId: keyInput.optional().describe("Your own key. A repeat in the same scope updates the memory in place."),
  subject: keyInput.optional().describe("What it is about, such as `home-city`. A new value supersedes the old."),
  supersedes: z
    .union([idInput, z.array(idInput).max(100)])
    .optional()
    .describe("The memories that it replaces."),
  tier: memoryTierInput.optional().describe("Default: `session` for an episode, which is a raw event, else `working`."),
  createdAt: timeInput.optional().describe("Default: now."),
  ...detailsInput.shape,
  ...scopeInput.shape,
});

export type RememberInput = z.output<typeof rememberInput>;

/** A request to remember that has been allowed and has no secrets left in it. */
export interface Draft {
  /** Narrowed to the memory's scope. */
  session: Session;
  text: string;
  tier: "session" | "working";
  created: string;
  externalId?: string;
  subject?: string;
  /** The identities of the notes that it names. */
  supersedes: string[];
  fields: Fields;
  redacted: string[];
  /** A hash that is equal for a retry. */
  request: string;
}

/** `place` leads the name of a field at fault, for an item of a batch. */
export async function draftOf(outer: Session, input: RememberInput, place = ""): Promise<Draft> {
  try {
    const session = narrowedToWrite(outer, input);
    const screen = await openScreen(session.indexes.settings);
    screen.check(input);
    const said = {
      text: screen.statement(input.text).trim(),
      externalId: input.externalId && screen.key(input.externalId),
      subject: input.subject && screen.key(input.subject),
      supersedes: await supersededBy(session, [input.supersedes ?? []].flat()),
      fields: fieldsOf(input, screen),
    };
    const tier = input.tier ?? (input.kind?.trim().toLowerCase() === "episode" ? "session" : "working");
    const request = sha256(JSON.stringify(said)).slice(0, 16);
    return { ...said, session, tier, created: input.createdAt ?? nextInstant(), redacted: [...screen.kinds], request };
  } catch (error) {
    if (!place || !(error instanceof StillroomError)) throw error;
    throw new StillroomError(error.code, `${place.slice(0, -1)}: ${error.message}`, { field: place + error.field });
  }
}

async function supersededBy(session: Session, references: readonly string[]): Promise<string[]> {
  const field = "supersedes";
  const keys: string[] = [];
  for (const id of references) {
    const older = await noteAt(session, { id }, EVERY_NOTE).catch((error: unknown) => {
      throw error instanceof StillroomError ? new StillroomError(error.code, error.message, { field }) : error;
    });
    refuseIfShared(session, older, field);
    if (ownerKey(older.scope) !== ownerKey(session.caller.scope)) {
      const message = "A memory can supersede only one of the same tenant, app, user and agent.";
      throw new StillroomError("invalid_input", message, { field });
    }
    keys.push(older.key);
  }
  return keys;
}

let latestMs = 0;

/** Now, but never the same millisecond twice, so that a batch keeps its order. */
function nextInstant(): string {
  const nowMs = Date.now();
  latestMs = latestMs >= nowMs && latestMs - nowMs < 5000 ? latestMs + 1 : nowMs;
  return new Date(latestMs).toISOString();
}
