import { isAboutDelivery, namesWork, subjectsOf } from "../../promoters/digest/routine.js";

/** What a session was about, and what came of it. */
interface Story {
  title: string;
  goal?: string;
  laterRequest?: string;
  outcome: string[];
}

/** A later session took an item up if it names this share of the item's subjects, or the item that share of its title's. */
const SHARE = 0.5;
const LEAST_SHARED = { ofItem: 2, ofTitle: 3 };

/** What a session left open, less what the `later` sessions of its project have dealt with or overtaken. */
export function stillOpen(open: readonly string[], later: readonly Story[]): string[] {
  return open.filter((item) => !later.some((story) => isOfTheMoment(item) || takesUp(story, item)));
}

/** "Shall I push?" and a failing command describe the working tree, which the next session changes. */
function isOfTheMoment(item: string): boolean {
  const question = item.split(/(?<=[.!] )/).at(-1) ?? "";
  return (
    item.endsWith("` still fails.") || (question.endsWith("?") && isAboutDelivery(question) && !namesWork(question))
  );
}

function takesUp({ title, goal, laterRequest, outcome }: Story, item: string): boolean {
  // The label, such as "To do", is no part of the subject.
  const wanted = partsOf(item.replace(/^[\w ]{1,20}: /, ""));
  const sharedWith = (subjects: string[]): number => subjects.filter((stem) => wanted.includes(stem)).length;
  const [named, told] = [partsOf(title), partsOf([title, goal, laterRequest, ...outcome].join(" "))];
  return (
    sharedWith(told) >= Math.max(LEAST_SHARED.ofItem, wanted.length * SHARE) ||
    sharedWith(named) >= Math.max(LEAST_SHARED.ofTitle, named.length * SHARE)
  );
}

/** A title writes "always-visible" where the request had two words. */
function partsOf(text: string): string[] {
  return subjectsOf(text.replaceAll("-", " "));
}
