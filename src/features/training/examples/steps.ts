// What one recorded turn can teach.
import { isDeepStrictEqual } from "node:util";
import type { Example, Message } from "../../../api/trainings.ts";
import { GOOD_REWARD, type Round, type Sample } from "../../datasets/index.ts";
import { learned, messagesIn } from "./messages.ts";

/** The messages follow the turn's request. */
export type Teaching = Pick<Example, "kind" | "messages" | "rejected">;

const failuresIn = ({ uses }: Round): Round["uses"] => uses.filter(({ call }) => call.outcome === "failed");

/** A failed call stays, since the next step depends on it, and is not learned. */
const demonstration = ({ rounds }: Sample): Teaching => ({
  kind: "good_turn",
  messages: rounds.flatMap((round) =>
    messagesIn(round).map((one) => (one.role === "assistant" && failuresIn(round).length === 0 ? learned(one) : one)),
  ),
  rejected: null,
});

const stepOf = (round: Round): Message => messagesIn(round)[0] as Message;

/** With another step between them, the later call may rest on what the model could not know at first. */
function mends(failed: Round, next: Round | undefined): next is Round {
  const [use, retry] = [failed.uses[0], next?.uses[0]];
  if (!use || !retry || failed.uses.length > 1 || next?.uses.length !== 1) return false;
  const hasWorked = retry.call.outcome !== "failed" && retry.call.evidence !== "aborted";
  const isOtherCall = !isDeepStrictEqual(use.arguments, retry.arguments);
  return use.call.outcome === "failed" && hasWorked && use.call.name === retry.call.name && isOtherCall;
}

const mendedCalls = ({ rounds }: Sample): Teaching[] =>
  rounds.flatMap((round, at) => {
    const next = rounds[at + 1];
    if (!mends(round, next)) return [];
    // What the model said after the error, such as an apology, is no better for having come with the right call.
    const messages = [...rounds.slice(0, at).flatMap(messagesIn), stepOf({ ...next, text: round.text })];
    return { kind: "mended_call", messages, rejected: stepOf(round) };
  });

function corrected({ rounds }: Sample, content: string): Teaching {
  const steps = rounds.flatMap(messagesIn);
  const messages = [...steps.slice(0, -1), { role: "assistant", content } as const];
  return { kind: "correction", messages, rejected: steps.at(-1) ?? null };
}

/** `isGuard` says that it had no failure, finding or complaint, which stands in for a reward that nobody gave. */
export function teachingsOf(sample: Sample, isGuard: boolean): Teaching[] {
  if (sample.correction !== null) return [corrected(sample, sample.correction)];
  const isGood = sample.reward === null ? isGuard : sample.reward >= GOOD_REWARD;
  return [...(isGood ? [demonstration(sample)] : []), ...mendedCalls(sample)];
}
