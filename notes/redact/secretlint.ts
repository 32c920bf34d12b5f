import type { Secret } from "./rules.js";

type Scanner = (text: string) => Secret[];

/** The part of secretlint's rule interface that its recommended rules use on text. */
interface Rule {
  meta: { id: string };
  create(context: object, options: object): { file?(source: object): void };
}

let loading: Promise<Scanner> | undefined;

/** Loaded at first use, so that a run with nothing to redact does not pay for it. */
export function loadSecretlint(): Promise<Scanner> {
  loading ??= import("@secretlint/secretlint-rule-preset-recommend").then(({ rules }) => scannerOf(rules));
  return loading;
}

/**
 * `filter-comments` would let a text turn the scan off. The connection-string and basic-auth rules mask a whole
 * address where ours mask only its password.
 */
const LEFT_OUT = /filter-comments|database-connection-string|basicauth/;

/** Calls the rules directly: secretlint's own runner keeps profiling marks for every call, and never frees them. */
function scannerOf(rules: readonly Rule[]): Scanner {
  let found: Secret[] = [];
  const handlers = rules
    .filter(({ meta }) => !LEFT_OUT.test(meta.id))
    .map((rule) => {
      const kind = rule.meta.id.replace(/.*-rule-/, "").replace("privatekey", "private-key");
      // Its messages quote the secret, so none is ever built.
      const createTranslator = () => (): undefined => undefined;
      const report = ({ range: [start, end] }: { range: [number, number] }): number => found.push({ kind, start, end });
      return rule.create({ createTranslator, report }, { enableIDScanRule: false });
    });
  return (content) => {
    found = [];
    for (const handler of handlers) handler.file?.({ content, filePath: "text.txt", ext: ".txt" });
    return found;
  };
}
