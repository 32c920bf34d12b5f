import { isAssignedSecret, isRandom, isReal, isSpokenSecret, looksMadeUp } from "./values.js";

/** Where a secret lies in a text. */
export interface Secret {
  kind: string;
  start: number;
  end: number;
}

interface Rule {
  kind: string;
  /** The secret is the last group that took part, or else the whole match. */
  pattern: RegExp;
  accepts?(value: string, match: RegExpMatchArray): boolean;
}

// Every pattern begins with a literal or at the start of a word, and whatever may fail after a repetition has that
// repetition bounded. So a scan takes time in proportion to the text.

const SECRET_NAME =
  "(?:pass(?:word|wd|phrase|code)?|pwd|secret|token|credentials?|psk|auth|" +
  "(?:api|access|secret|private|account|auth|signing|encryption|master|license|app|preshared|client|subscription)[ _-]?key(?:[_-](?:base|data))?|(?<=[A-Z]_)key)";
/** A quoted value, whose quotes may be escaped, or a bare one. */
const VALUE = String.raw`(?:\\?"([^"\n]{1,2000}?)\\?"|'([^'\n]{1,2000})'|\x60([^\x60\s]{1,2000})\x60|["']?((?:(?!\\[nrt"])[^\s"'\x60])+))`;

const rule = (kind: string, source: string, accepts?: Rule["accepts"], flags = "i"): Rule => ({
  kind,
  pattern: new RegExp(source, `dg${flags}`),
  accepts,
});

const RULES: readonly Rule[] = [
  // A key that was cut short has no END line, so the body is whatever still looks like one.
  rule(
    "private-key",
    String.raw`-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:(?:\s|\\[nr]){0,80}(?:\d{1,6}[→\t])?(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}|[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]{1,15}(?=(?:\s|\\[nr]){0,80}-----END))){1,2000}(?:(?:\s|\\[nr]){0,80}-----END [A-Z0-9 ]{0,50}-----)?`,
  ),
  rule(
    "url-password",
    String.raw`://[^\s:/@]{0,200}:(?!\d{1,5}[/?#])([^\s"<>]{1,200}?)@(?=[\w.[\]-]{1,255}(?![\w.[\]@-]))`,
    isReal,
  ),
  rule("url-password", "://([A-Za-z0-9_-]{24,200})@"),
  rule("webhook", String.raw`(?:hooks\.slack\.com/[a-z]{1,12}|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})`),
  rule("url-token", String.raw`[?&](?:key|sig|signature|x-amz-signature|x-goog-signature)=([\w%+/=.-]{16,})`),
  rule(
    "authorization",
    String.raw`authorization\\?["']?[ \t]{0,5}[:=][ \t]{0,5}\\?["']?(?:[a-z-]{3,12} )?([\w+/=.~:-]{8,})`,
    (value) => isReal(value) && (looksMadeUp(value) || /^[A-Za-z]{20,}$/.test(value)),
  ),
  rule(
    "authorization",
    String.raw`\bbearer[ \t]{1,5}([\w+/=.~-]{12,})`,
    (value) => isReal(value) && looksMadeUp(value),
  ),
  rule("cookie", String.raw`\bcookie["']?: {0,5}["']?([\w.-]{1,80}=[^\n"'\\]{8,})`),
  rule("password", String.raw`\bcurl\b[^\n]{0,300}?\s(?:-u|--user)[ =]?["']?[^\s:"']{0,100}:([^\s"']+)`, isReal),
  rule(
    "password",
    String.raw`\b(?:(?:mysql\w{0,10}|mariadb)\b[^\n|;]{0,200}? -p|(?:sshpass|docker login|mongosh)\b[^\n|;]{0,200}? -p ?|redis-cli\b[^\n|;]{0,200}? -a )${VALUE}`,
    isReal,
    "",
  ),
  rule(
    "password",
    `--(?:[a-z]{1,20}-){0,2}${SECRET_NAME} (?!-)${VALUE}`,
    (value) => isReal(value) && looksMadeUp(value),
  ),
  rule("password", String.raw`(?:\bidentified by|\b(?:with|encrypted|login) password) '([^'\n]{1,200})'`, isReal),
  rule("password", String.raw`<(?:\w{0,20}(?:password|secret|token)|apikey)>([^<\n]{4,500})</`, isReal),
  rule(
    "credential",
    String.raw`(${SECRET_NAME})(?:\\?["']\]?|\*\*)?([ \t]{0,10}(?::=|=>|=(?!=)|:(?!:))(?:\*\*)?[ \t]{0,10})${VALUE}`,
    isAssignedSecret,
  ),
  rule(
    "password",
    String.raw`\b(pass(?:word|phrase|code)|pw|secret|token|(?:api|access|license|secret) key)(?: (?:for|of|on|to)(?: \S{1,40}){1,5}?(?: (?:is|was|to)\b|(?=:)))?(?: (?:is|was|to|now|set)){0,3}:? ${VALUE}`,
    isSpokenSecret,
  ),
  // A name and its value as two arguments, or as two fields in the manner of Kubernetes.
  rule(
    "credential",
    String.raw`(${SECRET_NAME})(["'], ?(?=["'])|["']?,?\s{1,40}"?value"?: )${VALUE}`,
    (value) => isReal(value) && value.length >= 8 && looksMadeUp(value),
  ),
  // A line of .pgpass.
  rule("password", String.raw`(?<!\S)[\w.*-]{1,100}:\d{4,5}:[a-z_*][\w-]{0,63}:[a-z_][\w-]{0,63}:(\S{4,})`, isReal),
  // Images, public keys, fingerprints and links to shared documents look random too.
  rule(
    "random-string",
    String.raw`(?<![\w+/-])(?=[\w+/-]{32})(?<!base64,|ssh-\w{3,7} |SHA256:|(?:google|figma|notion)\.)[\w+/-]{32,}={0,2}`,
    isRandom,
    "",
  ),
];

/** What secretlint misses: secrets known by their surroundings, and keys that were cut short. */
export function scanByRules(text: string): Secret[] {
  const found: Secret[] = [];
  for (const { kind, pattern, accepts } of RULES) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [start = 0, end = 0] = match.indices?.findLast((range) => range !== undefined) ?? [];
      if (!accepts || accepts(text.slice(start, end), match)) found.push({ kind, start, end });
      // A short value that is no secret may itself hold one: `auth: {password=…}`.
      else if (start > match.index) pattern.lastIndex = Math.max(start, end - 200);
    }
  }
  return found;
}
