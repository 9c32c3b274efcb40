import type { Random } from "../../../lib/random.ts";
import type { Validated } from "./scores.ts";

type Contender = Pick<Validated, "scores" | "mean">;

/** For each task, those who score best on it, without any whose every win is shared with a survivor. */
export function paretoSets<T extends Contender>(contenders: T[]): T[][] {
  const tasks = new Set(contenders.flatMap(({ scores }) => [...scores.keys()]));
  let sets = [...tasks].map((task) => {
    const best = Math.max(...contenders.map(({ scores }) => scores.get(task) ?? -1));
    return contenders.filter(({ scores }) => scores.get(task) === best);
  });
  for (const contender of contenders.toSorted((a, b) => a.mean - b.mean)) {
    const isDominated = sets.every((set) => !set.includes(contender) || set.length > 1);
    if (isDominated) sets = sets.map((set) => set.filter((other) => other !== contender));
  }
  return sets;
}

/** A survivor is drawn as often as it has tasks on which it is best. */
export function drawParent<T extends Contender>(contenders: T[], random: Random): T | undefined {
  const places = paretoSets(contenders).flat();
  return places[Math.floor(random() * places.length)];
}
