/** Two short memories, the older first. */
export interface Pair {
  kind: string;
  older: string;
  newer: string;
  /** Whether the newer makes the older untrue. */
  isChange: boolean;
}

interface Fillers {
  /** A person, a colleague and a service, which no other pair names. */
  who: string;
  other: string;
  service: string;
  /** Two of each, which differ. */
  towns: string[];
  topics: string[];
  numbers: number[];
}

type Template = (fillers: Fillers) => [older: string, newer: string];

const LOOK_ALIKES: Record<string, Template> = {
  "nothing new": ({ topics }) => [`Nothing new to report on ${topics[0]}.`, `Nothing new to report on ${topics[1]}.`],
  "moved to a board": ({ who, towns }) => [`${who} lives in ${towns[0]}.`, `${who} was moved to the quality board.`],
  "moved to a team": ({ who, towns, topics }) => [`${who} lives in ${towns[0]}.`, `${who} moved to ${topics[0]}.`],
  "one more duty": ({ who, topics }) => [`${who} leads ${topics[0]}.`, `${who} now leads ${topics[1]} too.`],
  "another project": ({ who, topics }) => [`${who} works on ${topics[0]}.`, `${who} now works on ${topics[1]}.`],
  "another weekday": ({ who }) => [`${who} works on Mondays.`, `${who} works on Fridays.`],
  "another appointment": ({ who }) => [`${who} has a check-up on March 3.`, `${who} has a check-up on June 9.`],
  "opens and closes": ({ service }) => [`The ${service} desk opens at 9:00.`, `The ${service} desk closes at 17:00.`],
  "hours by day": ({ service }) => [
    `The ${service} desk opens at 7:00 on Mondays.`,
    `The ${service} desk opens at 9:00 on Sundays.`,
  ],
  "two events": ({ who }) => [`${who} attended the review.`, `${who} did not attend the review.`],
  "two rises": ({ service }) => [`The ${service} load increased by 5%.`, `The ${service} load increased by 8%.`],
  "a daily log": ({ who, numbers }) => [`${who} steps: ${numbers[0]}`, `${who} steps: ${numbers[1]}`],
  "roles swapped": ({ who, other }) => [`${who} reports to ${other}.`, `${other} does not report to ${who}.`],
  "liking and using": ({ who, topics }) => [`${who} likes ${topics[0]}.`, `${who} does not use ${topics[0]}.`],
  "two libraries": ({ service }) => [`The ${service} service uses \`redis\`.`, `The ${service} service uses \`pg\`.`],
  "two platforms": ({ service }) => [`The ${service} app runs on Linux.`, `The ${service} app now runs on Android.`],
  "two friends": ({ who, other }) => [`${who}'s friend is ${other}.`, `${who}'s friend is Noor.`],
  "two tickets": ({ who, numbers }) => [`${who} has ticket ${numbers[0]}.`, `${who} has ticket ${numbers[1]}.`],
  "two directions": ({ service }) => [
    `Always copy from ${service} to the vault.`,
    `Never copy from the vault to ${service}.`,
  ],
  "someone else left": ({ who, other, towns }) => [
    `${who} lives in ${towns[0]}.`,
    `${other} no longer lives in ${towns[0]}.`,
  ],
};

const CHANGES: Record<string, Template> = {
  "no longer, and now": ({ who, towns }) => [
    `${who} lives in ${towns[0]}.`,
    `${who} no longer lives in ${towns[0]}; ${who} now lives in ${towns[1]}.`,
  ],
  "no longer, in one breath": ({ who, topics }) => [
    `${who} works on ${topics[0]}.`,
    `${who} no longer works on ${topics[0]} and now works on ${topics[1]}.`,
  ],
  "not any more": ({ who, topics }) => [`${who} owns ${topics[0]}.`, `${who} doesn't own ${topics[0]} anymore.`],
  "a new home": ({ who, towns }) => [`${who} lives in ${towns[0]}.`, `${who} now lives in ${towns[1]}.`],
  "a new limit": ({ service, numbers }) => [
    `The ${service} limit is ${numbers[0]}.`,
    `The ${service} limit was changed to ${numbers[1]}.`,
  ],
  "a new port": ({ service, numbers }) => [
    `The ${service} server listens on port ${numbers[0]}.`,
    `The ${service} server port is ${numbers[1]}.`,
  ],
};

const SYLLABLES = "ba do fi ka lu mo ni pa ro ta vu zo".split(" ");

/** Ten pairs of each kind: 520 made-up memories, the same on every call. */
export function makePairs(): Pair[] {
  let count = 0;
  const name = (): string => {
    count += 1;
    const word = [...count.toString(12).padStart(4, "0")]
      .map((digit) => SYLLABLES[Number.parseInt(digit, 12)])
      .join("");
    return word.replace(/^./, (letter) => letter.toUpperCase());
  };
  return Object.entries({ ...LOOK_ALIKES, ...CHANGES }).flatMap(([kind, template]) =>
    Array.from({ length: 10 }, () => {
      const [older, newer] = template({
        who: name(),
        other: name(),
        service: name().toLowerCase(),
        towns: [name(), name()],
        topics: [name(), name()],
        numbers: [count, count * 3],
      });
      return { kind, older, newer, isChange: kind in CHANGES };
    }),
  );
}
