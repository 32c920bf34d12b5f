import { expect, test } from "vitest";
import { withHandOver } from "../../../promoters/digest/handover.js";
import { digest } from "../../../promoters/digest/job.js";
import { questionIn } from "../../../promoters/digest/next.js";
import { resultIn } from "../../../promoters/digest/result.js";
import { makeHome, makeRun } from "../../support/home.js";
import { claudeSession, readDigests } from "../../support/transcripts.js";

async function digestOf(session: ReturnType<typeof claudeSession>) {
  const home = makeHome();
  session.save(home);
  await digest(home.settings, makeRun());
  return readDigests(home)[0];
}

const REPORT = "The kiln now cools for an hour before its door unlocks.";
const worked = () => claudeSession().user("The kiln door unlocks too early.").edit("door.ts").agent(REPORT);

test.each([
  [[`All 87 tests pass, and the build is green. ${REPORT}`], REPORT],
  [["Committed as `4f2a9c1`.", `Summary: What changed: ${REPORT}`], REPORT],
  [["Here is an overview of the changes made in `door.ts`: It waits an hour."], "`door.ts`: It waits an hour."],
  [["You're right. Let me look again.", REPORT, "Shall I tell the potters?"], REPORT],
  [["File | Lines; door.ts | 12", REPORT], REPORT],
  [["No findings."], "No findings."],
  [["Two tests still fail."], "Two tests still fail."],
  [["窑门现在一小时后才解锁。"], "窑门现在一小时后才解锁。"],
  [["Done. Lint is clean."], ""],
])("the result in %j", (lines, result) => expect(resultIn(lines, 200)).toBe(result));

test("the result is the report of the work, not a receipt, a side answer or a remark on the way", async () => {
  const session = worked()
    .user("How hot does a bisque firing get, by the way?")
    .agent(
      "A bisque firing reaches about a thousand degrees, which drives the last water from the clay and leaves it porous.",
    )
    .user("commit it and note it in the changelog")
    .edit("CHANGELOG.md")
    .agent("It went in as one commit on the studio branch, and the entry stands under the heading for unreleased work.")
    .user("Give the buzzer a softer tone")
    .agent("The buzzer's pitch comes from a table in the firmware, which the timer shares with the thermostat.")
    .bash("ls");
  const { of } = await digestOf(session);
  expect([of("result"), of("next")]).toEqual([[REPORT], ["Not finished: Give the buzzer a softer tone"]]);
});

test("a result that answers a later request comes with that request, and with no other", async () => {
  const session = worked().user("The timer's buzzer is too shrill").agent("Lower it?").user("yes").edit("buzzer.ts");
  const { of } = await digestOf(session.agent("It sounds an octave lower."));
  expect([...of("goal").slice(1), ...of("result")]).toEqual([
    "The timer's buzzer is too shrill",
    "It sounds an octave lower.",
  ]);
  session
    .user("<command-name>/tidy</command-name>")
    .agent("Tidying.")
    .edit("fan.ts")
    .agent("The fan's two loops are one.");
  expect((await digestOf(session)).of("goal")).toHaveLength(1);
});

test.each([
  ["The shelf is warped. Shall I order a cordierite shelf?", "Shall I order a cordierite shelf?"],
  ["I could also log each firing's peak heat. Want me to?", "I could also log each firing's peak heat. Want me to?"],
  ["Nothing is staged. Shall I commit this?", "Shall I commit this?"],
  ["Shall I?", undefined],
  ["The door is mended at the lower hinge. Anything else?", undefined],
  ["Should I go with approach 2 for the glaze table?", undefined],
  ["Shall I monitor the nightly firing job?", undefined],
  ["Shall I commit with --no-verify?", undefined],
])("what is left open by: %s", (line, open) => expect(questionIn(line)).toBe(open));

test("work that the agent lists as not done stays open across a commit", async () => {
  const left = "Next steps: calibrate the second thermocouple.";
  const session = worked().user("And the fan?").edit("fan.ts").agent(`The fan follows the door.\n\n${left}`);
  expect((await digestOf(session.user("push it").agent("Pushed."))).of("next")).toEqual([left]);
});

test("a session that ends on a routine request, or whose to-do list was given up, leaves nothing open", async () => {
  const todos = { todos: [{ content: "Oil the hinge", status: "pending" }] };
  const session = worked()
    .tool("TodoWrite", todos)
    .user("Replace the hinge instead")
    .edit("hinge.ts")
    .agent("It is new.");
  expect(
    (await digestOf(session.user("commit this").fail("git commit", "error: no name").interrupt())).of("next"),
  ).toEqual([]);
});

test("a command still fails only if nothing was edited since", async () => {
  const failed = () => worked().user("go on").fail("make fire", "error: no gas");
  expect((await digestOf(failed())).of("next")).toEqual(["`make fire` still fails."]);
  expect((await digestOf(failed().edit("valve.ts"))).of("next")).toEqual([]);
});

test("a next step goes when a line of the request that it quotes is forgotten", async () => {
  const stored = await digestOf(worked().user("Give the buzzer a softer tone").bash("ls"));
  const nextIn = (usable: (statement: { text: string }) => boolean) =>
    withHandOver(stored, usable).statements.filter(({ section }) => section === "next");
  expect(nextIn(() => true)).toHaveLength(1);
  expect(nextIn(({ text }) => !text.includes("buzzer"))).toEqual([]);
});
