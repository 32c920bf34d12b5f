import type { Secret } from "./rules.js";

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
  stillroom: "stillroom_[a-f0-9]{48}",
  npm: "npm_[A-Za-z0-9]{30,}",
  pypi: String.raw`pypi-Ag[\w-]{30,}`,
  huggingface: "hf_[A-Za-z0-9]{30,}",
  vault: String.raw`hv[sbr]\.[\w-]{20,}`,
  sendgrid: String.raw`SG\.[\w-]{16,64}\.[\w-]{16,}`,
  digitalocean: "do[opr]_v1_[a-f0-9]{40,}",
  twilio: "SK[a-f0-9]{32}(?![A-Za-z0-9])",
  telegram: String.raw`(?:bot)?\d{8,12}:AA[\w-]{30,}`,
  discord: String.raw`[MNO][A-Za-z0-9]{23,27}\.[\w-]{6}\.[\w-]{27,}`,
  age: "AGE-SECRET-KEY-1[A-Z0-9]{40,}",
  token: String.raw`(?:ATATT|dp\.(?:st|pt|sa)\.|sbp_|sb_secret_|sntry[su]_|PMAK-|pul-|sq0(?:atp|csp)-|key-(?=[a-f0-9]{32}))(?=[\w.=-]{0,30}\d)[\w=-][\w.=-]{22,}[\w=]`,
  jwt: String.raw`(?<![_-])eyJ[\w-]{8,2000}\.[\w-]{8,}(?:\.[\w-]*)*`,
  "password-hash": String.raw`\$(?:2[aby]|argon2i?d?|apr1|[56y])\$[\w./$=,+]{20,}`,
};

const KINDS = Object.keys(PREFIXED);
/** One pattern for all, since finding where words start costs far more than trying each prefix there. */
const PATTERN = new RegExp(`${START}(?:(${Object.values(PREFIXED).join(")|(")}))`, "g");

/** Secrets that their makers mark with a prefix. Lengths are loose, so that a key that was cut short still matches. */
export function scanByPrefix(text: string): Secret[] {
  return [...text.matchAll(PATTERN)].map((match) => ({
    kind: KINDS[match.slice(1).findIndex(Boolean)] ?? "token",
    start: match.index,
    end: match.index + match[0].length,
  }));
}
