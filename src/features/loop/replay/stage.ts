// What a replayed task is given: the prompt, the tools and the answers that its turn had.
import type { AgentProfile, ToolDefinition } from "../../../api/profile.ts";
import type { Task } from "../../../api/tasks.ts";
import { ownPromptIn } from "../../../model/prompt-hash.ts";
import { profileOf, type RecordedTurn, type Recordings, toolsIn } from "../../tasks/index.ts";
import { answerer, CallIndex } from "./answers.ts";

const TURNS_LISTED = 10_000;
/** Of those, the newest that called a tool answer for other conversations. */
const TURNS_SHARED = 2000;

export interface Stage {
  /** The agent's own, without any release. */
  systemPrompt: string | null;
  tools: ToolDefinition[];
  answer: ReturnType<typeof answerer>;
  recordedCalls: number;
  /** The run ends, without an answer, at a call that has no recording. */
  endsUnrecorded?: boolean;
}

type MayQuote = (turn: RecordedTurn) => boolean;

async function sharedBy(
  recordings: Recordings,
  mayQuote: MayQuote,
): Promise<{ profile: AgentProfile; others: CallIndex }> {
  const calling = (await recordings.newest(TURNS_LISTED)).filter(({ calls }) => calls.length > 0);
  const others = new CallIndex((await recordings.whole(calling.slice(0, TURNS_SHARED))).filter(mayQuote));
  return { profile: await profileOf(recordings), others };
}

/** A task without a turn, or whose turn has expired, gets the agent's newest prompt and tools. */
export function stager(recordings: Recordings, mayQuote: MayQuote = () => true): (task: Task) => Promise<Stage> {
  let shared: ReturnType<typeof sharedBy> | undefined;
  return async ({ trajectory_id }) => {
    shared ??= sharedBy(recordings, mayQuote).catch((error) => {
      shared = undefined;
      throw error;
    });
    const { profile, others } = await shared;
    const turn = trajectory_id ? await recordings.turn(trajectory_id) : undefined;
    const own = turn ? [turn] : [];
    const onward = turn ? [turn, ...(await recordings.after(turn)).filter(mayQuote)] : [];
    const earlier = turn ? (await recordings.before(turn)).filter(mayQuote).toReversed() : [];
    const inferred = new Map([...toolsIn([...onward, ...earlier]), ...profile.tools].map((tool) => [tool.name, tool]));
    return {
      systemPrompt: ownPromptIn(turn?.system_prompt ?? null) ?? profile.system_prompt,
      tools: turn?.tool_definitions?.length ? toolsIn(own) : [...inferred.values()],
      answer: answerer(new CallIndex(onward), new CallIndex(earlier), others),
      recordedCalls: turn?.calls.length ?? 0,
    };
  };
}
