import { profileApi } from "../../api/profile.ts";
import { type App, serve } from "../../api/server.ts";
import { taskApi, taskFileApi } from "../../api/tasks.ts";
import { decodeText } from "../../lib/decode-text.ts";
import { agentFor } from "../../model/caller.ts";
import type { Context } from "../feature.ts";
import { editTask } from "./edit.ts";
import { readRecords } from "./formats.ts";
import { type MiningStores, taskFromTurn } from "./from-turn.ts";
import { importTasks } from "./import.ts";
import { mineTasks } from "./mine.ts";
import { profileOf } from "./profile.ts";
import { Recordings } from "./recordings.ts";
import { getTask, listTasks, removeTasks } from "./tasks.ts";

export async function taskRoutes(app: App, { store }: Context<MiningStores>): Promise<void> {
  serve(app, taskApi, {
    "GET /v1/agents/:agent/tasks": ({ caller, params, query }) =>
      listTasks(store, agentFor(caller, params.agent), query),
    "POST /v1/agents/:agent/tasks": ({ caller, params, body }) => {
      const records = body.tasks.map((value, index) => ({ place: `tasks.${index}`, value }));
      return importTasks(store, agentFor(caller, params.agent), records, caller.name);
    },
    "POST /v1/agents/:agent/tasks/mine": ({ caller, params, body }) =>
      mineTasks(store, agentFor(caller, params.agent), body?.limit),
    "POST /v1/agents/:agent/tasks/from-turn": ({ caller, params, body }) =>
      taskFromTurn(store, agentFor(caller, params.agent), body.trajectory_id),
    "POST /v1/agents/:agent/tasks/remove": ({ caller, params, body }) =>
      removeTasks(store, agentFor(caller, params.agent), body.ids, caller.name),
    "GET /v1/agents/:agent/tasks/:id": ({ caller, params }) =>
      getTask(store, agentFor(caller, params.agent), params.id),
    "PATCH /v1/agents/:agent/tasks/:id": ({ caller, params, body }) =>
      editTask(store, agentFor(caller, params.agent), params.id, body, caller.name),
    "DELETE /v1/agents/:agent/tasks/:id": ({ caller, params }) =>
      removeTasks(store, agentFor(caller, params.agent), [params.id], caller.name),
  });

  serve(app, profileApi, {
    "GET /v1/agents/:agent/profile": ({ caller, params }) =>
      profileOf(new Recordings(store, agentFor(caller, params.agent))),
  });

  // In a scope of its own, since only this route takes a body that is not JSON.
  await app.register(async (scope) => {
    scope.removeContentTypeParser("text/plain");
    scope.addContentTypeParser("*", { parseAs: "buffer" }, ({ query }, bytes: Buffer, done) =>
      done(null, { format: (query as { format?: unknown }).format, text: decodeText(bytes) }),
    );
    serve(scope, taskFileApi, {
      "POST /v1/agents/:agent/tasks/import": ({ caller, params, body }) =>
        importTasks(store, agentFor(caller, params.agent), readRecords(body.text, body.format), caller.name),
    });
  });
}
