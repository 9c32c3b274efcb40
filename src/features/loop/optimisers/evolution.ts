import type { Campaign } from "../../../api/campaigns.ts";
import type { Random } from "../../../lib/random.ts";
import type { Hindsight, Optimiser, Search } from "./optimiser.ts";
import { type Validated, validate } from "./scores.ts";

export interface Mutation {
  prompt: string;
  /** The parent's runs on the training tasks, with their feedback. */
  evidence: Campaign;
  hindsight: Hindsight;
  random: Random;
}

export interface EvolutionOptions {
  /** Makes a child's prompt from a parent's. */
  mutate(parent: Mutation): string | Promise<string>;
  generations?: number;
  /** Children in each generation, and how many of all so far survive to breed. */
  children?: number;
  survivors?: number;
}

/** Breeds from each of the best prompts so far in turn. */
export function evolution({ mutate, generations = 5, children = 4, survivors = 2 }: EvolutionOptions): Optimiser {
  async function optimise(search: Search): Promise<void> {
    const { train, validation, hindsight, random } = search;
    const population: Validated[] = [];
    const tried = new Set(hindsight.rejected.map(({ prompt }) => prompt));
    const score = async (generation: number, prompt: string, parent: number | null): Promise<void> => {
      tried.add(prompt);
      const validated = await validate(search, generation, prompt, parent);
      if (validated) population.push(validated);
    };
    await score(0, search.prompt, null);

    for (let generation = 1; generation <= generations; generation++) {
      const parents = population.toSorted((a, b) => b.mean - a.mean).slice(0, survivors);
      for (let child = 0; child < children; child++) {
        const parent = parents[child % parents.length];
        if (!parent || parents[0]?.mean === 1 || !search.canAfford(train.length + validation.length)) return;
        const prompt = await mutate({
          prompt: parent.prompt,
          evidence: await search.evaluate(parent.prompt, train),
          hindsight,
          random,
        });
        if (!tried.has(prompt)) await score(generation, prompt, parent.generation);
      }
    }
  }
  return { name: "evolution", optimise };
}
