import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { leaks, samplesOf } from "../../../bench/secrets/shapes.js";
import { findSecrets, loadRedactor, redact } from "../../../notes/redact/redact.js";
import { makeHome, snapshot } from "../../support/home.js";
import { FORMAT_1 } from "../../support/released-home.js";
import { SECRETS } from "../../support/secrets.js";

test.each(Object.entries(SECRETS))("masks, and only once: %s", async (_, { text, value }) => {
  const once = await redact(`before ${text}\nafter`);
  expect(once.text).not.toContain(value);
  expect(once.text).toMatch(/^before .*\[redacted:[\w-]+\].*\nafter$/s);
  expect(await redact(once.text)).toEqual({ text: once.text, kinds: [] });
});

test.each([
  "commit 3f786850e387550fdab836ed7e6dc881de23001b, or 3f78685",
  "session 0b1c2d3e-4f50-4a6b-8c7d-9e0f1a2b3c4d",
  "sha256:2c26b46b68ffc68ff99b453c1d30413413422d706483bfa0f98a5e886266e7ae",
  "task-scheduler-settings and risk-assessment-for-the-third-quarter",
  "src/components/OAuth2CallbackHandler/useAuthorizationCodeFlowV2.tsx",
  "token: string; max_tokens=4096; password = read_password()",
  "API_KEY=$API_KEY and token: <your token>",
  "The password is hashed with bcrypt, and the token is SHA-256.",
  "I forgot my password: what now?",
  "https://example.com:8080/@someone and git@example.com:acme/shop.git",
  "Log in with OAuth2, then see parseHttp2SettingsFrame, Uint8ClampedArray and x86_64-unknown-linux-gnu.",
  "The admin login broke in v2.14.0-rc1 on 2026-03-04T10:15:00Z, with TS2345 and P2002.",
  "--- PASS: TestRejectsAnExpiredSessionCookie (0.01s)",
  "PASSWORD_MIN_LENGTH=12 DB_PASSWORD_FILE=/run/secrets/db PWD=/srv/shop",
  "uses: actions/checkout@v4, npm:left-pad@latest and mailto:ada99@studio.example",
  "The secret rotation is in assets/index-Bx7Kq2Zp.js and /var/folders/x8/3k2jq4h5zg6w7/T/build",
  "https://video.example/watch?v=dQ7w4x9WgXzK and request_id: Zk3Qw9xPl2Vb7N",
  "| Method | Password |\n|---|---|\n| SSO | no |\n| Local | required |",
  "Das Passwort wird gehasht. 密码已经更新。",
])("leaves alone: %s", async (text) => {
  expect(await redact(text)).toEqual({ text, kinds: [] });
});

test("keeps the rest of an address", async () => {
  const { text } = await redact(SECRETS["database address"].text);
  expect(text).toBe("postgres://app:[redacted:url-password]@db:5432/shop");
});

test("masks a value that comes again with nothing around it", async () => {
  const redactor = await loadRedactor();
  const { text, value } = SECRETS.sentence;
  redactor(text);
  expect(redactor(`./login ${value}`).text).toBe("./login [redacted:password]");
});

test("takes the owner's patterns and exceptions", async () => {
  const { text, value } = SECRETS["environment variable"];
  const { settings } = makeHome({ redact: { patterns: "KILN-\\d+", allow: [value] } });
  expect((await redact(`KILN-42 ${text}`, settings.redact)).text).toBe(`[redacted:custom] ${text}`);
  expect(() => makeHome({ redact: { patterns: "(" } }).settings).toThrow(/regular expression/);
});

test("reports secrets by line and kind, and quotes none", async () => {
  const note = ["# Keys", SECRETS["Stripe key"].text, "", SECRETS.JWT.text].join("\r\n");
  expect(await findSecrets(note)).toEqual([
    { line: 2, kind: "stripe" },
    { line: 4, kind: "jwt" },
  ]);
});

test("a token is masked whatever text is around it", async () => {
  const { text, value } = SECRETS["GitHub token"];
  const around = fc.string({ unit: "binary" });
  await fc.assert(
    fc.asyncProperty(around, around, async (before, after) => {
      expect((await redact(`${before} ${text} ${after}`)).text).not.toContain(value);
    }),
  );
});

const shapes = (set: string) => readFileSync(join(import.meta.dirname, "shapes", `${set}.txt`), "utf8");

test.each(["tuning", "held-out"])("masks nine in ten of the %s set of shapes, and each only once", async (set) => {
  const samples = samplesOf(shapes(set), 3);
  const leaked = [];
  for (const sample of samples) {
    const { text } = await redact(sample.text);
    if (leaks(sample, text)) leaked.push(text);
    expect(await redact(text)).toEqual({ text, kinds: [] });
  }
  expect(leaked.length, leaked.join("\n")).toBeLessThan(samples.length / 10);
});

test("redacting again changes nothing, however secrets and hints are jumbled", async () => {
  const pieces = samplesOf(shapes("tuning"), 1).flatMap(({ text }) => [text, ...text.split(" ")]);
  const jumble = fc.array(fc.tuple(fc.constantFrom(...pieces), fc.constantFrom("", " ", "\n", "=", '"', ", ")));
  await fc.assert(
    fc.asyncProperty(jumble, async (parts) => {
      const { text } = await redact(parts.flat().join(""));
      expect(await redact(text)).toEqual({ text, kinds: [] });
    }),
    { numRuns: 300 },
  );
});

test("finds nothing in what Stillroom writes itself", async () => {
  const files = Object.entries(snapshot(join(FORMAT_1, "home"))).filter(([file]) => file.endsWith(".md"));
  for (const [file, text] of files) expect([file, await findSecrets(text)]).toEqual([file, []]);
});

test("Stillroom's ids survive beside any hint", async () => {
  const hex = (length: number) => fc.stringMatching(new RegExp(`^[a-f0-9]{${length}}$`));
  await fc.assert(
    fc.asyncProperty(hex(12), hex(16), fc.uuid(), async (short, long, uuid) => {
      const own = [`m-${short}`, `project_key: ${long}`, `checksum: sha256-${short}`, `session_id: ${uuid}`];
      for (const value of [...own, `claude-code-${uuid}`, `promote-${short.slice(0, 8)}`]) {
        expect((await redact(`Rotate the password and the API key. See ${value}`)).kinds, value).toEqual([]);
      }
    }),
  );
});

test("a note's frontmatter keeps its caller's random ids", async () => {
  const { value } = SECRETS["Slack webhook"];
  const frontmatter = `---\nid: m-2e82fa247dcd\nuser: ${value}\n---\n`;
  expect((await redact(`${frontmatter}Try ${value.toUpperCase()}`)).text).toBe(
    `${frontmatter}Try [redacted:random-string]`,
  );
});
