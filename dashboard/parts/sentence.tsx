import type { VNode } from "preact";
import { me } from "../answers.js";
import { instantText } from "../format.js";

const INSTANT = /(?<![\w/-])\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z/g;
const COMMAND = /(?<=`)stillroom(?= [^`]*`)/g;

/** A title or a statement, with what it has in backticks set as code. */
export function Sentence({ text }: { text: string }): VNode {
  return <>{text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? <code key={place}>{part}</code> : part))}</>;
}

/** Stillroom's own words, which were written for a terminal: with times in the reader's zone, and commands that run. */
export function Message({ text }: { text: string }): VNode {
  const command = useCommand();
  return <Sentence text={text.replace(INSTANT, instantText).replace(COMMAND, () => command)} />;
}

/** A command to copy, given its arguments. */
export function Command({ args }: { args: string }): VNode {
  return <code class="command">{`${useCommand()} ${args}`}</code>;
}

const useCommand = (): string => me.use()?.command ?? "stillroom";
