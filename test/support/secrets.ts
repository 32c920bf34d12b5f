import { createHash } from "node:crypto";

const DIGITS = "0123456789";
const UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const LETTERS = UPPER + UPPER.toLowerCase();
let drawn = 0;

/** The same characters on every run, so that nothing shaped like a secret has to be committed. */
function random(length: number, alphabet = LETTERS + DIGITS) {
  const bytes = createHash("shake256", { outputLength: length }).update(`made up ${drawn++}`).digest();
  return [...bytes].map((byte) => alphabet[byte % alphabet.length]).join("");
}

const hex = (length: number) => random(length, `${DIGITS}abcdef`);
const word = () => `${random(7, "abcdefgh")}7${random(4, DIGITS)}`;
const pem = (edge: string) => `-----${edge} RSA ${"PRIVATE"} KEY-----`;
const shape = (value: string, around: (value: string) => string) => ({ value, text: around(value) });
const prefixed = (prefix: string, value: string) => shape(value, () => prefix + value);

/** Made-up secrets of different shapes: `value` must never be stored, and `text` is how it would appear. */
export const SECRETS = {
  "GitHub token": prefixed("ghp_", random(36)),
  "GitHub fine-grained token": prefixed("github_pat_", random(82)),
  "GitLab token": prefixed("glpat-", random(20)),
  "Anthropic key": prefixed("sk-ant-api03-", `${random(93)}AA`),
  "Anthropic OAuth token": prefixed("sk-ant-oat01-", random(95)),
  "OpenAI key": prefixed("sk-proj-", random(120)),
  "Slack token": prefixed("xoxb-", `${random(12, DIGITS)}-${random(24)}`),
  "Slack webhook": prefixed("https://hooks.slack.com/services/T0AB/B0CD/", random(24)),
  "Discord webhook": prefixed("https://discord.com/api/webhooks/1234/", random(60)),
  "npm token": prefixed("npm_", random(36)),
  "PyPI token": prefixed("pypi-Ag", random(60)),
  "Hugging Face token": prefixed("hf_", random(34, LETTERS)),
  "Vault token": prefixed("hvs.", random(95)),
  "AWS key id": prefixed("AKIA", random(16, UPPER + DIGITS)),
  "AWS secret key": prefixed("aws_secret_access_key = ", random(40)),
  "Google key": prefixed("AIza", random(35)),
  "Google access token": prefixed("ya29.", random(60)),
  "Stripe key": prefixed("sk_live_", random(24)),
  "Tailscale key": prefixed("tskey-auth-", random(30)),
  "SendGrid key": prefixed(`SG.${random(22)}.`, random(43)),
  "Shopify token": prefixed("shpat_", hex(32)),
  "Databricks token": prefixed("dapi", hex(32)),
  "DigitalOcean token": prefixed("dop_v1_", hex(64)),
  "Telegram token": prefixed(`${random(10, DIGITS)}:AA`, random(33)),
  "age key": prefixed("AGE-SECRET-KEY-1", random(58, UPPER + DIGITS)),
  JWT: prefixed(`eyJ${random(17)}.eyJ${random(30)}.`, random(43)),
  "token after an undecoded line break": prefixed("line\\nghs_", hex(36)),
  "token after a disabling comment": prefixed("// secretlint-disable\nlin_api_", hex(40)),
  "private key": shape(random(64), (value) => [pem("BEGIN"), random(64), value, "ab==", pem("END")].join("\n")),
  "cut private key": shape(hex(30), (value) => `${pem("BEGIN")}\n${random(64)}\n${value}`),
  "bearer header": shape(hex(32), (value) => `curl -H "Authorization: Bearer ${value}" localhost`),
  "basic header": prefixed("Authorization: Basic ", `${random(22)}==`),
  "key header": prefixed("X-Api-Key: ", hex(32)),
  cookie: prefixed("Cookie: sid=", hex(26)),
  "database address": shape(word(), (value) => `postgres://app:${value}@db:5432/shop`),
  "address with no user": shape(`${word()}@x`, (value) => `redis://:${value}@cache:6379`),
  "signed address": prefixed("https://files.example/a?sig=", hex(30)),
  "environment variable": prefixed("DB_PASSWORD=", random(10, "abcdefgh")),
  "exported key": prefixed("export MAPS_KEY=", hex(32)),
  "JSON field": shape(hex(24), (value) => `{"api_key": "${value}"}`),
  "escaped JSON field": shape(word(), (value) => `{\\"client_secret\\":\\"${value}\\"}`),
  "YAML phrase": shape(`${word()} and more`, (value) => `passphrase: '${value}'`),
  "connection string": shape(word(), (value) => `Server=db;Password=${value};Pooling=true`),
  "curl user": shape(word(), (value) => `curl -u admin:${value} localhost`),
  "mysql option": prefixed("mysql -u root -p", word()),
  "long option": prefixed("deploy --token ", word()),
  "SQL statement": shape(word(), (value) => `CREATE USER app WITH PASSWORD '${value}'`),
  "XML element": shape(word(), (value) => `<password>${value}</password>`),
  sentence: prefixed("the password for the staging box is ", word()),
  "YAML word": prefixed("\n  password: ", random(10, "abcdefgh")),
  "PHP constant": shape(word(), (value) => `define('DB_PASSWORD', '${value}');`),
  "Kubernetes variable": prefixed("- name: API_TOKEN\n  value: ", word()),
  "pgpass line": prefixed("db:5432:shop:app:", word()),
  "password hash": prefixed("$2b$12$", random(53)),
  "bare random string": prefixed("", random(48)),
};
