import fc from "fast-check";
import { expect, test } from "vitest";
import { findSecrets, loadRedactor, redact } from "../../../notes/redact/redact.js";
import { makeHome } from "../../support/home.js";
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
