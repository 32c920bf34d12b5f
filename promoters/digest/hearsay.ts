/** A command line or a script that the sentence says to run. */
const ADVISED = /\b(?:run|execute|install)(?: \w+){0,2}:? `([\w.~/$-]+ [^`]{1,200}|\.{0,2}\/[\w./-]+)`/gi;

/** Only the latest output is kept. An agent passes on what it has just read. */
const KEPT = { outputs: 40, outputChars: 30_000, trusted: 400 };

/** Notices when the agent passes on a command that it has only read, in a web page or a tool's output. */
export class Hearsay {
  readonly #outputs: string[] = [];
  readonly #trusted: string[] = [];

  /** What a tool gave back. */
  read(output: string): void {
    keepLast(this.#outputs, output.slice(0, KEPT.outputChars), KEPT.outputs);
  }

  /** What the person sent, or a command that was let run. */
  trust(text: string): void {
    keepLast(this.#trusted, text.slice(0, KEPT.outputChars), KEPT.trusted);
  }

  /** The first such command in one of the agent's lines. */
  in(line: string): string | undefined {
    const advised = [...line.matchAll(ADVISED)].map(([, command = ""]) => command);
    const isIn = (texts: readonly string[], one: string): boolean => texts.some((text) => text.includes(one));
    return advised.find((one) => isIn(this.#outputs, one) && !isIn(this.#trusted, one));
  }
}

function keepLast(texts: string[], text: string, most: number): void {
  // A copy, since V8 would keep all of a long text alive for the sake of a slice.
  if (texts.push(Buffer.from(text).toString()) > most) texts.shift();
}
