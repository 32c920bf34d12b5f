import { describe, expect, it } from "vitest";
import { groundingOf } from "../../../promoters/model/grounding.js";
import { acceptCandidate, listReview } from "../../../promoters/promote/review.js";
import { mockChat } from "../../support/mock-chat.js";
import { makePipeline, OWNER } from "../../support/pipeline.js";

async function withModel(ideas: object) {
  const chat = await mockChat({ json: ideas });
  return { chat, p: makePipeline({ writer: { url: chat.url, timeoutSeconds: 20 } }) };
}

describe("with a model", () => {
  it("writes a procedure that its notes bear out, queues a looser insight, and drops an invention", async () => {
    const ideas = {
      procedures: [{ condition: "When backups stall", action: "wake the NAS with `etherwake`", notes: [2, 3] }],
      insights: [
        { statement: "The sleeping NAS makes backups fragile at night.", notes: [1, 3] },
        { statement: "Backups stall on the Synology NAS at 02:00.", notes: [1, 3] },
      ],
    };
    const { p, chat } = await withModel(ideas);
    const texts = [
      "Backups stall at night.",
      "Wake the NAS with `etherwake`.",
      "The NAS sleeps at night. DB_PASSWORD=hunter2hunter2",
    ];
    for (const [place, text] of texts.entries()) p.note(`n${place}`, { created: `2026-01-0${place + 1}` }, text);
    await p.promote();
    expect(chat.questions.at(-1)?.input).not.toContain("hunter2");
    expect(p.promoted()).toMatchObject([
      { kind: "procedure", fields: { condition: "backups stall", action: "wake the NAS with `etherwake`" } },
    ]);
    const [insight, ...others] = await listReview(p.indexes);
    expect(others).toEqual([]);
    await acceptCandidate(p.indexes, insight.id, OWNER);
    await p.promote();
    expect(
      p
        .promoted()
        .map(({ kind }) => kind)
        .sort(),
    ).toEqual(["insight", "procedure"]);
    expect(
      p
        .promoted()
        .map(({ text }) => text)
        .join(),
    ).not.toContain("hunter2");
    expect(chat.questions).toHaveLength(1);
  });

  it("tells invented names, numbers, flags and paths from ordinary words", () => {
    const { invented, unfamiliar } = groundingOf(
      "Restart nginx on Atlas twice with --force in /etc/web, port 81.",
      "nginx uses port 80",
    );
    expect(invented).toEqual(expect.arrayContaining(["Atlas", "twice", "--force", "/etc/web", "81"]));
    expect(unfamiliar).toContain("Restart");
  });
});
