import { expect, test } from "vitest";
import { SECRETS } from "../support/secrets.js";
import { makeMemory } from "../support/verbs.js";

const RANDOM = SECRETS["Slack webhook"].value;

test("a number is masked where its name says that it is a secret", async () => {
  const harmless = { max_tokens: 4096, password_length: 12, passwordChangedAt: 1772600000, port: 5432, pass: 3 };
  const metadata = { ...harmless, password: 48151623, door: { pin: 4821 } };
  const memory = await makeMemory().call("remember", { text: "The studio's door.", metadata });
  expect(memory.metadata).toEqual({
    ...harmless,
    password: "[redacted:credential]",
    door: { pin: "[redacted:credential]" },
  });
});

test("a caller's random ids are kept, though the same characters are masked in the text", async () => {
  const { call } = makeMemory();
  const ids = {
    user: RANDOM,
    session: RANDOM,
    externalId: RANDOM,
    tags: [RANDOM.toLowerCase()],
    metadata: { thread: RANDOM },
  };
  const memory = await call("remember", { text: RANDOM, ...ids });
  expect(memory).toMatchObject({ ...ids, text: "[redacted:random-string]" });
  const again = await call("getMemory", { user: RANDOM, session: RANDOM, externalId: RANDOM });
  expect(again.id).toBe(memory.id);

  const mailbox = { user: "imap:inbox42x@studio.example", externalId: "imap:message77@studio.example" };
  expect(await call("remember", { text: "A mail came.", ...mailbox })).toMatchObject(mailbox);
});
