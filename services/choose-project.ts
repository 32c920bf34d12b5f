import { resolve } from "node:path";
import { StillroomError } from "../notes/errors.js";
import { expandPath, type Paths } from "../notes/paths.js";
import { projectAt } from "../notes/project.js";
import type { Remote } from "../notes/remote.js";
import { nameOnServer } from "../promoters/digest/outbox.js";

/** A command or a stdio server: something that has a working folder, and calls operations here or on a server. */
export interface Client {
  paths: Paths;
  cwd: string;
  /** Set if the memory is on another machine. */
  server?: Remote;
  call(name: "findProject" | "nameProject", input: Record<string, unknown>): Promise<unknown>;
}

const PATH = /^(?:[/\\]|[a-z]:[/\\]|(?:~|\.\.?)(?:$|[/\\]))/i;

/** The project that was typed as a name, in any letter case, or as a path. A name that no project has yet stays as it is. */
export async function typedProject(client: Client, typed: string): Promise<string> {
  const found = await projectIn(client.call("findProject", { name: typed }));
  if (found || !PATH.test(typed)) return found ?? typed;
  const folder = typed.startsWith("~") ? expandPath(client.paths.home, typed) : resolve(client.cwd, typed);
  const project = await nameAt(client, folder);
  if (project) return project;
  const message = `${folder} is in no repository or known project. \`stillroom projects\` lists their names.`;
  throw new StillroomError("invalid_input", message, { field: "project" });
}

/** The working folder's project, if it is in one. A token that is held to a project keeps to that. */
export async function defaultProject(client: Client): Promise<string | undefined> {
  return (await projectIn(client.call("findProject", {}))) ?? nameAt(client, client.cwd);
}

async function nameAt({ paths, server, call }: Client, folder: string): Promise<string | undefined> {
  const project = await projectAt(paths, folder);
  if (!project || !server) return project?.name;
  const { name, key } = project;
  return (await nameOnServer(paths, server, name)) ?? projectIn(call("nameProject", { name, key }));
}

async function projectIn(reply: Promise<unknown>): Promise<string | undefined> {
  return ((await reply) as { project?: string }).project;
}
