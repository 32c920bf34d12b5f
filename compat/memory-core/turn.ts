import { makeQueue } from "../../memory/public.js";

/** A write here reads a record and then changes it, in two operations. No other may come between them. */
export const oneAtATime = makeQueue();
