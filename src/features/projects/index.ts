import { projectsApi } from "../../api/projects.ts";
import { serve } from "../../api/server.ts";
import { Refusal } from "../../lib/errors.ts";
import type { Feature } from "../feature.ts";
import { projectCommand } from "./command.ts";
import { ProjectStore } from "./store.ts";

export interface ProjectStores {
  projects: ProjectStore;
}

export const projects = {
  stores: (_engine, { home }) => ({ projects: new ProjectStore(home) }),
  routes(app, { store, closeProject }) {
    serve(app, projectsApi, {
      "GET /v1/projects": async () => ({ items: await store.projects.list() }),
      "POST /v1/projects": ({ body, caller }) => store.projects.create(body.name, caller.name),
      async "DELETE /v1/projects/:name"({ params: { name }, caller, log }) {
        const id = await store.projects.unlist(name, caller.name);
        await closeProject?.(id);
        await store.projects.drop(id).catch((err) => {
          log.error({ err }, "could not remove the store of a deleted project");
          throw new Refusal("unavailable", `${name} is deleted, but its data is not gone yet; the service tries again`);
        });
      },
    });
  },
  commands: [projectCommand],
} satisfies Feature<ProjectStores, ProjectStores>;

export { type ListedProject, ProjectStore, USED_BY_COMMAND } from "./store.ts";
