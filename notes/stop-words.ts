// English words that carry grammar and no subject.

const COMMON = `a about all also am an and any are as at be because been being both but by can could did do does each for from
  had has have he her here him his how i if in into is it its just me might my nor of on onto or our please she
  should so some than that the their them then there these they this those to too us very was we were what when
  where which while who whom whose why will with would you your`;

/** "Before committing" and "after committing" find the same notes, but are different rules. */
const ONLY_IN_QUERIES = `after again before between doing during having hers more most other such through i'm i've i'd i'll it's what's
  that's there's let's we're you're`;

/** A statement's negations and strength are read apart from its subject, whereas a query may ask for them. */
const ONLY_IN_STATEMENTS = `mine shall may must since whenever without over under up out off per via not no never always only really
  actually much quite every`;

/** What a search passes over. */
export const STOP_WORDS = new Set(`${COMMON} ${ONLY_IN_QUERIES}`.split(/\s+/));

/** What is passed over when two statements are compared. */
export const FUNCTION_WORDS = new Set(`${COMMON} ${ONLY_IN_STATEMENTS}`.split(/\s+/));
