// Makes a recall's choices, and logs how likely each was. Without that, a hard request would look like a bad lesson.
import type { MemorySettings, Recall, Recalled } from "../../../api/memory.ts";
import type { Choice } from "../../../api/rankers.ts";
import { seedOf } from "../../../model/hash.ts";
import type { Found } from "../select.ts";
import { type Option, optionsOf, toldOf } from "./options.ts";
import { type Rank, TEXT_SEARCH } from "./rank.ts";

type Drawn = Omit<Recall, "type" | "lesson_ids" | "memory_ids" | "choices" | "turn">;

interface Chosen {
  /** In the holdout, what it would have been told. */
  recalled: Recalled;
  choices: Choice[];
}

const choiceOf = ({ id, ...features }: Option, chance: number, made: boolean): Choice => ({
  ...features,
  chance,
  made,
});

/** Each choice goes the other way by a coin of its own. The coin is a hash, so that one turn's recalls agree. */
function explored(found: Found, options: Option[], usual: Option[], recall: Drawn, rate: number): Chosen {
  const turn = recall.run_id ?? recall.trace_id ?? recall.id;
  const isReversed = ({ id }: Option): boolean => seedOf([recall.agent, turn, id]) / 2 ** 31 < rate;
  const made = options.filter((option) => usual.includes(option) !== isReversed(option));
  const choices = options.map((option) =>
    choiceOf(option, usual.includes(option) ? 1 - rate : rate, made.includes(option)),
  );
  // The holdout explores too, so that lift compares like with like. It is told no lesson, so it teaches nothing.
  return { recalled: toldOf(found, made), choices: recall.holdout ? [] : choices };
}

/** The holdout withholds everything at once, so it tests a lesson only where leaving that one out does the same. */
function byHoldout(found: Found, options: Option[], usual: Option[], recall: Drawn, rate: number): Choice[] {
  const isTested = (option: Option): boolean => {
    if (option.change !== "leave_out" || option.item !== option.id || usual.includes(option)) return false;
    const { lessons, other_skills } = toldOf(found, [...usual, option]);
    return lessons.length + other_skills.length === 0;
  };
  const tested = found.ranked.lessons.length <= usual.length + 1 ? options.find(isTested) : undefined;
  if (!tested && recall.holdout) return [];
  return options.map((option) =>
    option === tested
      ? choiceOf(option, rate, recall.holdout)
      : choiceOf(option, Number(usual.includes(option)), usual.includes(option)),
  );
}

export function choose(found: Found, rank: Rank, recall: Drawn, settings: MemorySettings): Chosen {
  // A recall that can be tied to no turn has nothing to learn from a risk.
  const explores = settings.explore_rate > 0 && Boolean(recall.run_id ?? recall.trace_id ?? recall.conversation_id);
  // Later recalls inherit the draw, perhaps at an earlier rate, and happen or not by how the first went.
  const isFreshDraw = recall.drawn_at === recall.at;
  const options = explores || isFreshDraw || rank !== TEXT_SEARCH ? optionsOf(found) : [];
  const usual = rank(options);
  if (explores) return explored(found, options, usual, recall, settings.explore_rate);
  return {
    recalled: toldOf(found, usual),
    choices: isFreshDraw ? byHoldout(found, options, usual, recall, settings.holdout_rate) : [],
  };
}
