import { KEY, PASSWORD, QUALIFIER, SHORT_PASSWORD } from "./labels.js";
import {
  isAddressPassword,
  isAssignedSecret,
  isPlainPassword,
  isRandom,
  isReal,
  isSpokenSecret,
  looksMadeUp,
} from "./values.js";

/** Where a secret lies in a text. */
export interface Secret {
  kind: string;
  start: number;
  end: number;
  /** It could as well be somebody's id. */
  isGuess?: boolean;
}

interface Rule {
  kind: string;
  /** The secret is the last group that took part, or else the whole match. */
  pattern: RegExp;
  accepts?(value: string, match: RegExpMatchArray): boolean;
  isGuess?: boolean;
  /** Few texts have a word for a password. The others are spared these rules, which are slow. */
  startsWithPassword: boolean;
}

// Every pattern begins with a literal or at the start of a word, and whatever may fail after a repetition has that
// repetition bounded. So a scan takes time in proportion to the text.

const PASSWORD_LABEL = new RegExp(PASSWORD, "iu");
/** Each look-behind follows its word, which halves the time of a scan. */
const SECRET_NAME = `(?:${PASSWORD}|${SHORT_PASSWORD}|secret|${KEY}|key(?<=[A-Z]_key)(?<!project_key)|pin(?<![a-z]pin))`;
/** A quoted value, whose quotes may be escaped, or a bare one. */
const VALUE = String.raw`(?:\\?"([^"\n]{1,2000}?)\\?"|'([^'\n]{1,2000})'|\x60([^\x60\s]{1,2000})\x60|["']?((?:(?!\\[nrt"])[^\s"'\x60])+))`;

/** Between a variable's name and its `=`, as in `password: string = …`. */
const TYPE = String.raw`(?::? ?&?(?:string|str|\[\d{0,3}\])\??(?= ?=))?`;

const rule = (kind: string, source: string, accepts?: Rule["accepts"], flags = "i"): Rule => ({
  kind,
  pattern: new RegExp(source, `dg${flags}`),
  accepts,
  startsWithPassword: source.startsWith(`(?:${PASSWORD})`),
});

const RULES: readonly Rule[] = [
  // A key that was cut short has no END line, so the body is whatever still looks like one.
  rule(
    "private-key",
    String.raw`-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:(?:\s|\\[nr]){0,80}(?:\d{1,6}[→\t])?(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}|[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]{1,15}(?=(?:\s|\\[nr]){0,80}-----END))){1,2000}(?:(?:\s|\\[nr]){0,80}-----END [A-Z0-9 ]{0,50}-----)?`,
  ),
  rule(
    "url-password",
    String.raw`://[^\s:/@]{0,200}:(?!\d{1,5}[/?#])([^\s"<>]{1,200}?)@(?=[\w.[\]-]{1,255}(?![\w.[\]@-])(?![^\s/"<>,;]{0,100}@))`,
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
    String.raw`\b(?:(?:mysql\w{0,10}|mariadb)\b[^\n|;]{0,200}? -p|(?:sshpass|(?:docker|podman|az|oc|cf|registry) login|mongosh)\b[^\n|;]{0,200}? -p ?|(?:sqlcmd|bcp|ipmitool|mosquitto_[ps]ub|unzip)\b[^\n|;]{0,200}? -P ?|redis-cli\b[^\n|;]{0,200}? -a )${VALUE}`,
    isReal,
    "",
  ),
  rule(
    "password",
    `--(?:[a-z]{1,20}-){0,2}${SECRET_NAME} (?!-)${VALUE}`,
    (value) => isReal(value) && looksMadeUp(value),
  ),
  rule(
    "password",
    String.raw`(?:\bidentified (?:with \w{1,30} )?by|\b(?:with|encrypted|login|(?:role|user) \S{1,60}) password) '([^'\n]{1,200})'`,
    isReal,
  ),
  rule("password", String.raw`<(?:[\w:.-]{0,20}(?:${PASSWORD}|pwd|secret|token)|apikey)>([^<\n]{4,500})</`, isReal),
  rule(
    "credential",
    String.raw`(${SECRET_NAME})${QUALIFIER}(?:\\?["']\]?|\*\*)?${TYPE}([ \t]{0,10}(?::=|=>|<-|=(?!=)|:(?!:)|：)(?:\*\*)?[ \t]{0,10})${VALUE}`,
    isAssignedSecret,
  ),
  rule(
    "password",
    String.raw`\b(pass(?:word|phrase|code)|pw|pin|secret|token|(?:api|access|license|secret) key)(?: (?:for|of|on|to)(?: \S{1,40}){1,5}?(?: (?:is|was|to)\b|(?=:)))?(?: (?:is|was|to|now|set)){0,3}:? ${VALUE}`,
    isSpokenSecret,
  ),
  // A name and its value as two arguments, or as two fields in the manner of Kubernetes.
  rule(
    "credential",
    String.raw`(${SECRET_NAME})(["'], ?(?=["'])|["']?,?\s{1,40}"?value"?: )${VALUE}`,
    (value) => isReal(value) && value.length >= 8 && looksMadeUp(value),
  ),
  // Formats that put only a space between a setting and its value: Dockerfiles, .netrc, and many servers' own.
  rule(
    "password",
    String.raw`(?:\b(?:ENV|ARG|setx|setenv|set -\w{1,3}|define) \w{0,40}(?:PASSWORD|PASSWD|PASS|PWD?|SECRET)|\blogin \S{1,80}\s{1,10}password|^[ \t]{0,20}(?:requirepass|masterauth|[a-z]{4,8}pw|[A-Za-z]{1,20}(?:[._-]p|P)assword))[ \t]{1,10}${VALUE}(?=[ \t]{0,10}$)`,
    (value) => isReal(value) && /^[^=:{]{4}/.test(value),
    "m",
  ),
  rule(
    "password",
    String.raw`\b(?:echo|printf)(?: -n| ["']%s(?:\\n)?["'])? (?:["']?\w{1,32}:)?${VALUE}["']? ?\| ?(?:sudo -\w{0,3}S|(?:sudo )?chpasswd|[^\n|]{0,100}?(?:--password-stdin|passwd --stdin))`,
    isReal,
    "",
  ),
  rule("password", String.raw`\s--(?:[a-z]{1,20}-){0,2}pass(?:word|wd|phrase) ${VALUE}`, isPlainPassword),
  rule(
    "password",
    String.raw`\b(?:password|passphrase|passwd|pwd?)(?: (?:for|of|on|to)(?: \S{1,40}){1,5}?)? (?:is|was) (?:now |still |just )?([a-z]{6,40})(?=[.!,]?(?:$|\s(?:btw|by the way)))`,
    isPlainPassword,
    "im",
  ),
  rule(
    "password",
    String.raw`(?:${PASSWORD}|(?:door|access|security|unlock|alarm|verification|one-time|login|2fa) code) ?\p{L}{0,6} ?(\d{6,20})(?![\w-]|[.,]\d)`,
    undefined,
    "iu",
  ),
  // A prompt, or a label with a few more words, and then the last word of the line.
  rule(
    "password",
    String.raw`(?:${PASSWORD}) (?:(?:for|of|de|du|del|für|для) (?:\S{1,40} ){0,3})?[^\s:]{1,40}: ([\p{L}\d-]{8,80})$`,
    isPlainPassword,
    "imu",
  ),
  rule(
    "password",
    String.raw`(?:${PASSWORD}) (?:ist|lautet|est|es|is|é|è|är|er|je|to|on|là) (\p{Ll}{9,40})[.!]?$`,
    isPlainPassword,
    "imu",
  ),
  // A passphrase: four or more words, quoted or at the end of the line.
  rule(
    "password",
    String.raw`(?:${PASSWORD})[^\n]{0,40}?[ "']([a-z]{3,12}(?:-[a-z]{4,12}){3,9})(?=["']|$)`,
    undefined,
    "im",
  ),
  // An address with no scheme, as Go's, Oracle's and rsync's are. An id such as `imap:inbox42@host` looks the same.
  {
    ...rule(
      "url-password",
      String.raw`(?<![\w/.@-])[A-Za-z]\w{0,31}[:/]([^\s"'\x60/]{4,100}?)@(?=(?:tcp|unix)\(|/[a-z]|[a-z][\w.-]{1,255}(?![\w.@-]))`,
      isAddressPassword,
    ),
    isGuess: true,
  },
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
  const hasPassword = PASSWORD_LABEL.test(text);
  for (const { kind, pattern, accepts, isGuess, startsWithPassword } of RULES) {
    if (startsWithPassword && !hasPassword) continue;
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [start = 0, end = 0] = match.indices?.findLast((range) => range !== undefined) ?? [];
      if (!accepts || accepts(text.slice(start, end), match)) found.push({ kind, start, end, isGuess });
      // A short value that is no secret may itself hold one: `auth: {password=…}`.
      else if (start > match.index) pattern.lastIndex = Math.max(start, end - 200);
    }
  }
  return found;
}
