// Finds the project of a request, and hands the request to it. Those for `default` are served where they came in.
import { once } from "node:events";
import type { IncomingHttpHeaders } from "node:http";
import type { App } from "../api/server.ts";
import { Gate, sessionClaim } from "../features/access/index.ts";
import { DEFAULT_PROJECT } from "../model/caller.ts";
import { splitProjectPath } from "../model/projects.ts";
import type { Entrance, Pipeline } from "../pipeline/index.ts";
import type { AppContext } from "./app.ts";
import type { OpenProjects } from "./open-projects.ts";

export interface FrontDoor {
  guard(app: App): void;
  grpc: Entrance;
}

export function frontDoor({ store, trustsLoopback }: AppContext, own: Pipeline, projects: OpenProjects): FrontDoor {
  const gateOf = (project: string): Gate => new Gate(store, trustsLoopback, project);
  const projectOfKey = (headers: IncomingHttpHeaders): Promise<string> => gateOf(DEFAULT_PROJECT).projectOfKey(headers);
  return {
    guard(app) {
      app.addHook("onRequest", async (request, reply) => {
        const { access = "public", role } = request.routeOptions.config;
        const named = splitProjectPath(request.originalUrl).project;
        request.project = named ?? (access === "public" ? DEFAULT_PROJECT : await projectOfKey(request.headers));
        if (access === "public" || request.project === DEFAULT_PROJECT) return;
        // Before the project's own check, so that a stranger can neither open a project nor learn that it exists.
        await gateOf(request.project).admit(request.headers, access, sessionClaim(request), role);
        await projects.use(request.project, async (open) => {
          reply.hijack();
          if (reply.raw.destroyed) return;
          const answered = once(reply.raw, "close");
          open.app.routing(request.raw, reply.raw);
          await answered;
        });
      });
    },
    grpc: async (headers, take) => {
      const project = await projectOfKey(headers);
      const admit = () => gateOf(project).admit(headers, "ingest");
      const caller = await admit();
      if (project === DEFAULT_PROJECT) return take(own.receiver, caller);
      // Again, as the name may be another project's by now.
      return projects.use(project, async ({ pipeline }) => take(pipeline.receiver, await admit()));
    },
  };
}
