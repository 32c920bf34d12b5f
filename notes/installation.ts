import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { unlessMissing } from "./errors.js";
import { withLock } from "./lock.js";
import type { Paths } from "./paths.js";
import { writeDurably } from "./write.js";

/** A random name for this installation, made at first use. It tells apart those that share a cluster. */
export async function installationId(paths: Paths): Promise<string> {
  const path = join(paths.state, "installation");
  const read = async (): Promise<string | undefined> => (await unlessMissing(readFile(path, "utf8")))?.trim();
  const create = async (): Promise<string> => {
    const id = (await read()) || randomBytes(6).toString("hex");
    await writeDurably(path, `${id}\n`);
    return id;
  };
  return (await read()) || withLock(paths, "installation", create);
}
