// What pages need of review queues, apart from their contract.

export const VERDICTS = ["good", "bad"] as const;
export type ReviewVerdict = (typeof VERDICTS)[number];

export const DEFAULT_QUEUE_TURNS = 100;
export const MAX_QUEUE_TURNS = 1000;
export const LEASE_MINUTES = 15;

/** The same in the browser and in a terminal. */
export const REVIEW_KEYS = {
  good: "g",
  bad: "b",
  correct: "c",
  comment: "m",
  task: "t",
  skip: "s",
  back: "u",
} as const;
export type ReviewAction = keyof typeof REVIEW_KEYS;

export const actionOfKey = (key: string): ReviewAction | undefined =>
  (Object.keys(REVIEW_KEYS) as ReviewAction[]).find((action) => REVIEW_KEYS[action] === key.toLowerCase());
