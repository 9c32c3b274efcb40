// A training in the words that the command and the pages share.
import type { Round, Training } from "./trainings.ts";

export const STAGE_TITLES = {
  setup: "Setting up",
  examples: "Choosing examples",
  tries: "Trying tasks",
  training: "Training",
  saving: "Saving the weights",
  measuring: "Measuring",
};

const NOUNS = {
  good_turn: ["good turn", "good turns"],
  mended_call: ["mended call", "mended calls"],
  correction: ["correction", "corrections"],
  best_try: ["good try", "good tries"],
};

export const describeExamples = (examples: Round["examples"]): string =>
  (Object.keys(NOUNS) as (keyof typeof NOUNS)[])
    .flatMap((kind) => (examples[kind] ? `${examples[kind]} ${NOUNS[kind][examples[kind] === 1 ? 0 : 1]}` : []))
    .join(", ");

export function describeLoss({ losses, left_out }: Round): string {
  const changes = [...Map.groupBy(losses, ({ method }) => method)].map(
    ([method, all]) => `${method.toUpperCase()} loss from ${all[0]?.loss.toFixed(3)} to ${all.at(-1)?.loss.toFixed(3)}`,
  );
  return [...changes, ...(left_out > 0 ? [`${left_out} left out`] : [])].join(", ");
}

export const stateOf = ({ ending, running, progress }: Training): string =>
  ending?.status ?? (running ? STAGE_TITLES[progress?.stage ?? "setup"].toLowerCase() : "paused");
