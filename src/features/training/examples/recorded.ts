// Chooses examples among an agent's recorded turns, newest first.
import type { Example, Training } from "../../../api/trainings.ts";
import { hashOf } from "../../../model/hash.ts";
import { ownPromptIn } from "../../../model/prompt-hash.ts";
import { GOOD_REWARD, holdoutOf, type Screen, samplesOf, toolsOf, withoutAnswer } from "../../datasets/index.ts";
import { withRewards } from "../../feedback/index.ts";
import { sourceOfTurn } from "../../ledger/index.ts";
import { armOf, asTools, systemPromptOf } from "../../loop/index.ts";
import { offerOf, profileOf, Recordings } from "../../tasks/index.ts";
import { entryOf } from "../lifecycle.ts";
import type { TrainingStores } from "../stores.ts";
import { openingOf, turnsInHistory } from "./messages.ts";
import { teachingsOf } from "./steps.ts";

/** For each example that is wanted. */
const TURNS_READ = 20;

/** A turn that someone thought little of teaches nothing, unless they said what was right. */
const screen: Screen = (turn) =>
  withoutAnswer(turn) ?? (turn.correction === null && (turn.reward ?? 1) < GOOD_REWARD ? "low_reward" : undefined);

export async function* recordedExamples(
  stores: TrainingStores,
  training: Training,
  signal: AbortSignal,
): AsyncGenerator<Example> {
  const { agent, options } = training;
  const [holdout, active] = [
    await holdoutOf(stores, [agent], ["validation", "holdout"]),
    await stores.releases.active(agent),
  ];
  const profile = await profileOf(new Recordings(stores, agent));
  const filter = { agent, kind: "user", ...(options.teacher && { model: options.teacher }) } as const;
  const seen = new Set<string>();
  let read = 0;

  for await (const sample of samplesOf({ stores, filter, holdout, screen, signal })) {
    if (++read > TURNS_READ * options.max_examples) return;
    // One for each turn, or all that were read would stay in memory.
    const recordings = new Recordings(stores, agent);
    const [turn] = await withRewards(stores, await recordings.whole([sample.turn]));
    const offer = turn && (await offerOf(recordings, turn));
    if (!turn || typeof offer !== "object") continue;
    const { history = [], input } = offer;
    const earlier = await turnsInHistory(recordings, turn, history);
    if (holdout.touches(turn, history) || earlier.some((one) => holdout.touches(one))) continue;

    const system = systemPromptOf(agent, ownPromptIn(turn.system_prompt) ?? profile.system_prompt, armOf(active ?? {}));
    const tools = asTools(toolsOf(sample.turn)?.map((tool) => tool.function) ?? profile.tools);
    for (const teaching of teachingsOf(sample, offer.guard === true)) {
      const messages = [...openingOf(system, history, input), ...teaching.messages];
      // A health check that is asked all day would crowd out the rest.
      const identity = hashOf([messages.filter(({ role }) => role !== "system"), teaching.rejected]);
      if (seen.has(identity)) continue;
      seen.add(identity);
      await stores.ledger.record(entryOf(training), [
        sourceOfTurn(turn, history),
        ...earlier.map((one) => sourceOfTurn(one)),
      ]);
      yield { ...teaching, trajectory_id: turn.id, messages, tools };
      if (seen.size >= options.max_examples) return;
    }
  }
}
