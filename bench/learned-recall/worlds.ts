// Made-up help desks, in which it is known what each lesson and memory does to a turn.

export const LESSONS: Record<string, { situation: string; content: string }> = {
  les_card: { situation: "A double charge on a card", content: "Refund the duplicate card payment." },
  les_battery: { situation: "The battery will not charge", content: "Have them try another cable." },
  les_parcel: { situation: "Return a parcel", content: "Email a prepaid parcel label." },
  les_flight: { situation: "Move a return flight", content: "Quote the flight's fare difference." },
  // So long that one shared word leaves it under `min_relevance`.
  les_account: {
    situation: "Signing in to an account fails",
    content:
      "Verify identity with two security questions, clear stale browser cookies, send a fresh reset link, " +
      "wait five minutes, then confirm the owner can reach billing, orders, addresses and saved baskets.",
  },
};

/** Every user has these. */
export const MEMORIES = { size: "Wears shoe size 42", garden: "Keeps a garden with a broken gate" };

interface Topic {
  wordings: string[];
  /** The lesson or memory that helps. Any other that is told distracts. */
  needs: string;
  /** How often the turn goes well when it is told nothing. */
  ease: number;
}

export interface World {
  topics: Topic[];
  help: number;
  distraction: number;
}

const topic = (needs: string, ease: number, ...wordings: string[]): Topic => ({ needs, ease, wordings });

/** "Charge", "return" and "broken" find what is of no use, and the lesson on accounts is never told. */
const AMBIGUOUS = [
  topic("les_card", 0.55, "There is a double charge on my card", "Why this charge on my card?"),
  topic("les_battery", 0.4, "My battery does not charge", "The battery won't charge overnight"),
  topic("les_parcel", 0.55, "I want to return this parcel", "Return my parcel, the vase is broken"),
  topic("les_account", 0.2, "Locked out of my account since Monday morning", "My account keeps rejecting today's code"),
];

/** Search tells just what helps. The lesson on accounts is a runner-up that would distract. */
const PLAIN = [
  topic("les_card", 0.55, "A duplicate payment on my card", "Twice yesterday my card paid for the same orders"),
  topic("les_battery", 0.3, "The battery is flat", "Dead battery after five hours outdoors"),
  topic("les_flight", 0.45, "Move my flight", "What is the fare for a later flight?"),
  topic("size", 0.35, "Which shoe fits me?", "Pick a shoe in my size"),
];

export const WORLDS = {
  "Words mislead": { topics: AMBIGUOUS, help: 0.4, distraction: 0.35 },
  "Words mislead, with half the effect": { topics: AMBIGUOUS, help: 0.2, distraction: 0.175 },
  "Words do not mislead": { topics: PLAIN, help: 0.4, distraction: 0.35 },
  "Nothing that is told matters": { topics: AMBIGUOUS, help: 0, distraction: 0 },
} satisfies Record<string, World>;

/** One distraction does all the damage, so effects do not simply add up. */
export function chanceOfSuccess({ help, distraction }: World, { needs, ease }: Topic, told: string[]): number {
  const [isHelped, isDistracted] = [told.includes(needs), told.some((item) => item !== needs)];
  return Math.max(0, ease + (isHelped ? help : 0) - (isDistracted ? distraction : 0));
}
