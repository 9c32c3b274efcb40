// Copies of a store, on which work is done before they get their lasting name.
import { mkdtempDisposable } from "node:fs/promises";
import { join } from "node:path";
import { openEngine } from "../../storage/open.ts";
import { type ListedProject, ProjectStore } from "../projects/index.ts";

/** It is beside its destination and moved there at the end, so that a file under that name is always whole. */
export const scratchIn = (folder: string): ReturnType<typeof mkdtempDisposable> =>
  mkdtempDisposable(join(folder, ".spanwheel-"));

/** The projects besides `default`. Opening the copy upgrades an older one and refuses a newer one. */
export async function projectsIn(data: string): Promise<ListedProject[]> {
  await using copy = await openEngine({ data });
  return await new ProjectStore(copy).others();
}

/** Leaves `default` alone in the copy, without the others' keys and roles. */
export async function forgetOtherProjects(data: string): Promise<void> {
  await using copy = await openEngine({ data });
  const projects = new ProjectStore(copy);
  for (const { name } of await projects.others()) await projects.drop(await projects.unlist(name, "service:backup"));
}
