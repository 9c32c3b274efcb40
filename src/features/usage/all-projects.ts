import type { Days, UsageOfProject } from "../../api/usage.ts";
import { Refusal } from "../../lib/errors.ts";
import { DEFAULT_PROJECT } from "../../model/caller.ts";
import type { Engine } from "../../storage/engine.ts";
import { ProjectStore } from "../projects/index.ts";
import { readDays, totalOf } from "./days.ts";

/** Opens one store at a time. If one cannot be read nothing is given, since a bill would be short unnoticed. */
export async function usageOfProjects(home: Engine, range: Days): Promise<UsageOfProject[]> {
  async function read(project: string, { reader }: Engine): Promise<UsageOfProject> {
    const days = await readDays(reader, range);
    return { project, ...totalOf(days), days };
  }
  const all = [await read(DEFAULT_PROJECT, home)];
  for (const { id, name } of await new ProjectStore(home).others()) {
    await using engine = await home.neighbours.open(id).catch((cause) => {
      throw new Refusal("unavailable", `the store of the project ${name} cannot be opened`, { cause });
    });
    all.push(await read(name, engine));
  }
  return all;
}
