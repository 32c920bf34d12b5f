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

/** The start of a word, also just after an escape that was never decoded, such as `\n` or `%3D`. */
const START = String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]|%[0-9A-F]{2}))`;

const PREFIXED: Record<string, string> = {
  anthropic: String.raw`sk-ant-[\w-]{16,}`,
  "api-key": String.raw`(?:sk|xai|pplx|gsk|r8|nvapi|tvly|pcsk)[-_](?:(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|[A-Za-z0-9]{20}[\w-]*)`,
  github: String.raw`(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})`,
  gitlab: String.raw`gl(?:pat|rt|dt|ptt|cbt|oas)-[\w-]{16,}`,
  aws: "(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])",
  google: String.raw`(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}|1//0[\w-]{30,})`,
  stripe: "(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
  slack: String.raw`(?:xox[a-z]|xapp)-\d[\w-]{10,}`,
  tailscale: String.raw`tskey-[\w-]{16,}`,
  npm: "npm_[A-Za-z0-9]{30,}",
  pypi: String.raw`pypi-Ag[\w-]{30,}`,
  huggingface: "hf_[A-Za-z0-9]{30,}",
  vault: String.raw`hv[sbr]\.[\w-]{20,}`,
  sendgrid: String.raw`SG\.[\w-]{16,64}\.[\w-]{16,}`,
  digitalocean: "do[opr]_v1_[a-f0-9]{40,}",
  twilio: "SK[a-f0-9]{32}(?![A-Za-z0-9])",
  telegram: String.raw`(?:bot)?\d{8,12}:AA[\w-]{30,}`,
  age: "AGE-SECRET-KEY-1[A-Z0-9]{40,}",
  token: String.raw`(?:ATATT|dp\.(?:st|pt|sa)\.|sbp_|sb_secret_|sntry[su]_|PMAK-|pul-|sq0(?:atp|csp)-|key-(?=[a-f0-9]{32}))(?=[\w.=-]{0,30}\d)[\w=-][\w.=-]{22,}[\w=]`,
  jwt: String.raw`(?<![_-])eyJ[\w-]{8,2000}\.[\w-]{8,}(?:\.[\w-]*)*`,
  "password-hash": String.raw`\$(?:2[aby]|argon2i?d?|apr1|[56y])\$[\w./$=,+]{20,}`,
};

const SECRET_NAME =
  "(?:pass(?:word|wd|phrase|code)?|pwd|secret|token|credentials?|psk|auth|" +
  "(?:api|access|secret|private|account|auth|signing|encryption|master|license|app|preshared|client|subscription)[ _-]?key(?:[_-](?:base|data))?|(?<=[A-Z]_)key)";
/** A quoted value, whose quotes may be escaped, or a bare one. */
const VALUE = String.raw`(?:\\?"([^"\n]{1,2000}?)\\?"|'([^'\n]{1,2000})'|\x60([^\x60\s]{1,2000})\x60|["']?((?:(?!\\[nrt"])[^\s"'\x60])+))`;

/** A variable, a template, a mask or a stand-in: it names a secret without being one. */
const STAND_IN =
  /^(?:\$[{(]|\$[A-Za-z_]+$|\$[A-Z_0-9]+\b|\{\{|%\w+%|%[s(]|<[^>]*>|\[redacted|\{\w*\}|[*x•._…-]+$|(?:your|my|example|some)[_ -]|(?:process\.env|os\.environ|env)\b)/i;
const CODE =
  /^[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*[([<]|^[a-z_]+(?:\.[A-Za-z_]+)+\W*$|^(?:~|\.{0,2})\/[a-z._/-]+$/;

const isReal = (value: string): boolean => !STAND_IN.test(value);

/** Unlike a word, a number or a name in code: letters with digits or symbols, or many changes of case. */
function looksMadeUp(value: string): boolean {
  const core = value.replace(/[.,;:!?)\]}]{1,5}$/, "");
  const changesOfCase = core.match(/[a-z][A-Z]/g)?.length ?? 0;
  const isMixed = /\p{L}/u.test(core) && /[\d!@#$%^&*+=]/.test(core);
  return core.length >= 6 && (isMixed || changesOfCase > Math.max(2, core.length / 6));
}

/** `DB_PASSWORD=swordfish` is a secret, `token: string` and `password = read()` are not. */
function isAssignedSecret(value: string, match: RegExpMatchArray): boolean {
  const [, name = "", separator = ""] = match;
  const isBare = match.at(-1) !== undefined;
  if (!isReal(value) || (isBare && CODE.test(value)) || /^(?:true|false|null|none|undefined)\b/i.test(value)) {
    return false;
  }
  const isPassword = /^(?:pass(?:w|phrase|code)|secret|psk)/i.test(name) || name === "PASS";
  if (!isPassword) return !/\s/.test(value) && (looksMadeUp(value) || /^[A-Za-z]{20,}$/.test(value));
  const isSetting = separator === "=" || /[_-]/.test(match.input?.[(match.index ?? 0) - 1] ?? "");
  if (!isBare) return value.length >= 4;
  if (/^(?:str|string|pass(?:word)?|secret)\W*$/i.test(value)) return false;
  return looksMadeUp(value) || (value.length >= 4 && isSetting) || /^\d{4,}|^\w+(?:-\w+){2}/.test(value);
}

/** Long, with both cases and digits in short runs, as random base64 is and as hashes, UUIDs, paths and names are not. */
function isRandom(value: string): boolean {
  if (value.length > 512 || /^sha\d+-/.test(value) || !/\d/.test(value)) return false;
  const runs = value.match(/[A-Z][a-z]{2,}|[a-z]+|[A-Z]+|\d+/g) ?? [];
  const inWords = runs.filter((run) => /[a-z]{3}/.test(run) && /[aeiouy]/i.test(run)).join("").length;
  const changesOfCase = value.match(/[a-z][A-Z]/g)?.length ?? 0;
  return changesOfCase >= 3 && runs.length >= value.length * 0.42 && inWords < value.length * 0.45;
}

const rule = (kind: string, source: string, accepts?: Rule["accepts"], flags = "i"): Rule => ({
  kind,
  pattern: new RegExp(source, `dg${flags}`),
  accepts,
});

const RULES: readonly Rule[] = [
  ...Object.entries(PREFIXED).map(([kind, source]) => rule(kind, START + source, undefined, "")),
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
    String.raw`\b(?:pass(?:word|phrase|code)|secret|token|api key|access key)(?: (?:for|of|on|to)(?: [^\s]{1,40}){1,4}?)?(?: (?:is|was|to|now)){0,2}:? ${VALUE}`,
    (value) =>
      isReal(value) &&
      value.length >= 7 &&
      looksMadeUp(value) &&
      !CODE.test(value) &&
      !/^[A-Za-z]+-\d+\W?$|^\d+-[a-z]+\W?$|^[a-z]+:\/\/|^[A-Z]+\d+\W?$/.test(value),
  ),
  rule("random-string", String.raw`(?<![\w+/-])(?<!(?:base64,|ssh-\w{3,7} |SHA256:))[\w+/-]{32,}={0,2}`, isRandom, ""),
];

/** What secretlint misses: secrets known by their surroundings, cut keys, and more makers' prefixes. */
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
