import type { Task } from "../../../api/tasks.ts";
import { shuffled } from "../../../lib/random.ts";
import type { ChatModel } from "../models.ts";
import { NO_BETTER_ON_MINIBATCH, type Optimiser, type Search } from "./optimiser.ts";
import { drawParent } from "./pareto.ts";
import { proposalIn, reflectionMessages } from "./reflection.ts";
import { beats, taskScores, type Validated, validate } from "./scores.ts";

export interface GepaOptions {
  /** Reads runs and their feedback, and rewrites the prompt. */
  model: ChatModel;
  minibatch?: number;
  maxGenerations?: number;
}

/** Goes through the tasks in a new order each time round. */
function* batchesOf(tasks: Task[], size: number, { random }: Search): Generator<Task[], never> {
  for (;;) {
    const order = shuffled(tasks, random);
    for (let start = 0; start < Math.max(1, order.length); start += Math.max(1, size))
      yield [...order, ...order].slice(start, start + Math.min(size, order.length));
  }
}

/** Failures have most to teach. One guard among them shows what must not change. */
function* minibatches(search: Search, size: number): Generator<Task[], never> {
  const { guards = [], others = [] } = Object.groupBy(search.train, ({ guard }) => (guard ? "guards" : "others"));
  const guarding = guards.length === 0 ? 0 : Math.max(Math.min(1, size - 1), size - others.length);
  const [failures, sound] = [batchesOf(others, size - guarding, search), batchesOf(guards, guarding, search)];
  for (;;) yield [...failures.next().value, ...sound.next().value];
}

/** GEPA (arXiv 2507.19457): reflect on a few runs of a parent that is best at some task; keep a child that beats it on them. */
export function gepa({ model, minibatch = 3, maxGenerations = 20 }: GepaOptions): Optimiser {
  async function optimise(search: Search): Promise<void> {
    const candidates: Validated[] = [];
    const hindsight = { ...search.hindsight, rejected: [...search.hindsight.rejected] };
    const keep = (candidate: Validated | undefined): unknown => candidate && candidates.push(candidate);
    keep(await validate(search, 0, search.prompt, null));

    const batches = minibatches(search, minibatch);
    for (let generation = 1; generation <= maxGenerations; generation++) {
      const parent = drawParent(candidates, search.random);
      const isPerfect = candidates.some(({ mean }) => mean === 1);
      if (!parent || isPerfect || !search.canAfford(2 * minibatch + search.validation.length)) return;
      const batch = batches.next().value;
      const before = await search.evaluate(parent.prompt, batch, parent.mode);
      if ([...taskScores(before).values()].every((score) => score === 1)) continue;

      const reply = await search.ask(model, reflectionMessages(parent, before, hindsight, search.profile));
      const { prompt, mode = parent.mode, flaw } = proposalIn(reply, parent, search.profile);
      const drop = (why: string): void =>
        search.record({
          generation,
          prompt: prompt ?? "",
          mode,
          parent: parent.generation,
          score: null,
          rejected: why,
        });
      if (!prompt) drop(flaw ?? "the reflecting model gave no instructions");
      else if ([...candidates, ...hindsight.rejected].some((tried) => tried.prompt === prompt))
        drop("it had been tried before");
      else if (beats(taskScores(await search.evaluate(prompt, batch, mode)), taskScores(before)))
        keep(await validate(search, generation, prompt, parent.generation, mode));
      else {
        hindsight.rejected.push({ prompt, why: NO_BETTER_ON_MINIBATCH });
        drop(NO_BETTER_ON_MINIBATCH);
      }
    }
  }
  return { name: "gepa", optimise };
}
