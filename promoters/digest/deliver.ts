import { readFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { codeOf, messageOf, StillroomError } from "../../notes/errors.js";
import { LIMITS } from "../../notes/limits.js";
import { withLock } from "../../notes/lock.js";
import type { Paths } from "../../notes/paths.js";
import { callRemote, type Remote } from "../../notes/remote.js";
import type { Run, Tally } from "../../notes/run.js";
import { removeDurably, writeDurably } from "../../notes/write.js";
import { type Digest, digestId } from "./format.js";
import { learnName, nameOnServer, outboxOf, queuedDigests } from "./outbox.js";
import type { Store } from "./store.js";

const SEND_MS = 15_000;

/** Keeps digests for `deliver`, so that none depends on the server being there. */
export function storeInOutbox(paths: Paths, { dryRun }: Run): Store {
  return async (digests) => {
    for (const digest of dryRun ? [] : digests) {
      await writeDurably(join(outboxOf(paths), `${digestId(digest)}.json`), JSON.stringify(digest));
    }
    return digests.map(() => ({ outcome: "queued" }));
  };
}

/** Sends what is queued. A digest leaves the queue only when the server has it, and one that is refused stops no other. */
export function deliver(paths: Paths, server: Remote, signal?: AbortSignal): Promise<Tally> {
  return withLock(paths, "outbox", async () => {
    const files = await queuedDigests(paths);
    const counts = { sent: 0, queued: files.length };
    const problems: string[] = [];
    for (const file of files) {
      signal?.throwIfAborted();
      try {
        await send(paths, server, file);
        counts.sent += 1;
        counts.queued -= 1;
      } catch (error) {
        const isGeneral = ["unavailable", "unauthorized", "rate_limited"].includes(codeOf(error) ?? "");
        problems.push(
          isGeneral ? `${messageOf(error)} Digests stay queued until it takes them.` : `${file}: ${messageOf(error)}`,
        );
        if (isGeneral) break;
      }
    }
    return { counts, problems };
  });
}

async function send(paths: Paths, server: Remote, file: string): Promise<void> {
  const text = await readFile(file, "utf8");
  if (Buffer.byteLength(text) > LIMITS.requestBytes)
    throw new StillroomError("too_large", `A server takes a digest of at most ${LIMITS.requestBytes} bytes.`);
  const digest: Digest = JSON.parse(text);
  const known = digest.project && (await nameOnServer(paths, server, digest.project));
  const request = { digest, machine: hostname(), project: known };
  const { project } = (await callRemote(server, "receiveDigest", request, SEND_MS)) as { project?: string };
  if (digest.project && project && !known) await learnName(paths, server, digest.project, project);
  // The session may have gone on meanwhile, and its newer digest must stay.
  await withLock(paths, "digest-session", async () => {
    if ((await readFile(file, "utf8")) === text) await removeDurably(file);
  });
}
