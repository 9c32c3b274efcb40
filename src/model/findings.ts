/** Every type of finding. A turn counts `weight` times when findings are ranked. */
export const FINDINGS = {
  unfounded_success: {
    title: "The answer claims success, and the call failed",
    weight: 10,
    rule: "The answer says that a thing was done, and each of the turn's calls of the tool that does it failed.",
    misses:
      "Claims not in English, beside an admitted failure, after a failure in an earlier turn, or where no call or only some failed.",
  },
  repeated_call: {
    title: "The same failing call is sent again",
    weight: 3,
    rule: "A call fails as one with the same arguments did before, in the turn or within a day in its conversation.",
    misses: "Retries with any other argument, commands whose output differs, and calls without recorded arguments.",
  },
  cut_off: {
    title: "The answer is cut off",
    weight: 2,
    rule: "The turn ended at the model's token limit, or its recorder never saw it end.",
    misses: "Answers for which the library records no finish reason, and turns whose top span never arrives.",
  },
  asked_for_human: {
    title: "The user asks for a person",
    weight: 1,
    rule: "The user's message asks to reach a person or a supervisor, or to be transferred.",
    misses: 'Requests that are not in English, and a bare "yes" to the agent\'s offer.',
  },
  low_reward: {
    title: "The reward is low",
    weight: 1,
    rule: "The turn's reward is under 0.5.",
    misses: "Turns that nobody rated. A conversation's rating counts for its last turn.",
  },
  tool_error: {
    title: "A tool fails",
    weight: 1,
    rule: "A call of this tool failed with this kind of error, whether or not a later one worked.",
    misses: "Calls whose outcome is unknown.",
  },
  question: {
    title: "A judge answered yes",
    weight: 1,
    rule: "The agent's judge answered an operator's question about the turn with yes.",
    misses: "Turns outside the sample or past the budget.",
  },
} as const;
export type FindingType = keyof typeof FINDINGS;
export const FINDING_TYPES = Object.keys(FINDINGS) as FindingType[];

/** A reward under this is low. */
export const LOW_REWARD = 0.5;

/** An id is a type, followed for `tool_error` and `question` by a colon and which one it is. */
export const FINDING_ID = new RegExp(`^(?:${FINDING_TYPES.join("|")})(?::[a-z0-9-]{1,40})?$`);

export const typeOfFinding = (id: string): FindingType => id.split(":", 1)[0] as FindingType;
