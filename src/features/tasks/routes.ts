import { z } from "zod";
import { AgentParams, Limit, query } from "../../api/parameters.ts";
import type { App, Context } from "../../app/context.ts";
import { decodeText } from "../../lib/decode-text.ts";
import { agentFor } from "../../model/caller.ts";
import { Label } from "../../model/fields.ts";
import { nameInPath } from "../../model/names.ts";
import { DEFAULT_DRAFTED, draftTasks } from "../loop/draft-tasks.ts";
import { SPLITS } from "../loop/types.ts";
import { editTask, TaskEdit } from "./edit.ts";
import { FORMATS } from "./format-names.ts";
import { readRecords } from "./formats.ts";
import { importTasks } from "./import.ts";
import { MAX_DRAFTED, MAX_FILE_BYTES, MAX_TASKS } from "./limits.ts";
import { DEFAULT_MINED, mineTasks } from "./mine.ts";
import { getTask, listTasks, removeTasks } from "./tasks.ts";

const ListQuery = query({ split: z.enum(SPLITS).optional(), limit: Limit, cursor: Label.optional() });
const Tasks = z.strictObject({ tasks: z.array(z.unknown()).describe("Each as a line of a JSON Lines file") });
const File = z.strictObject({ format: z.enum(FORMATS), text: z.string() });
const FileQuery = query({ format: z.enum(FORMATS).optional().describe("With it, the body is the file itself") });
const Mining = z.strictObject({ limit: z.int().min(1).max(MAX_TASKS).default(DEFAULT_MINED) }).nullish();
const Drafting = z.strictObject({ count: z.int().min(1).max(MAX_DRAFTED).default(DEFAULT_DRAFTED) }).nullish();

export function taskRoutes(app: App, { store }: Context): void {
  const path = "/v1/agents/:agent/tasks";
  const about = { tags: ["tasks"], params: AgentParams };
  const config = { access: "manage" } as const;

  app.get(
    path,
    { config: { access: "read" }, schema: { ...about, summary: "An agent's tasks, by id", querystring: ListQuery } },
    ({ caller, params, query }) => listTasks(store, agentFor(caller, params.agent), query),
  );

  app.post(
    path,
    { config, schema: { ...about, summary: "Add tasks, all or none", body: Tasks } },
    ({ caller, params, body }) => {
      const records = body.tasks.map((value, index) => ({ place: `tasks.${index}`, value }));
      return importTasks(store, agentFor(caller, params.agent), records, caller.name);
    },
  );

  // In a scope of its own, since only this route takes a body that is not JSON.
  app.register(async (scope: App) => {
    scope.removeContentTypeParser("text/plain");
    scope.addContentTypeParser("*", { parseAs: "buffer" }, ({ query }, bytes: Buffer, done) =>
      done(null, { format: (query as { format?: unknown }).format, text: decodeText(bytes) }),
    );
    scope.post(
      `${path}/import`,
      // Escaping a file's quotes and line ends for JSON can double it.
      {
        config,
        bodyLimit: 2 * MAX_FILE_BYTES,
        schema: { ...about, summary: "Add a file's tasks, all or none", querystring: FileQuery, body: File },
      },
      ({ caller, params, body }) =>
        importTasks(store, agentFor(caller, params.agent), readRecords(body.text, body.format), caller.name),
    );
  });

  app.post(
    `${path}/mine`,
    { config, schema: { ...about, summary: "Make tasks of recorded turns, failed ones first", body: Mining } },
    ({ caller, params, body }) => mineTasks(store, agentFor(caller, params.agent), body ?? {}),
  );

  app.post(
    `${path}/draft`,
    { config, schema: { ...about, summary: "Have the configured model write tasks", body: Drafting } },
    ({ caller, params, body }) => draftTasks(store, agentFor(caller, params.agent), body ?? {}),
  );

  const one = { ...about, params: AgentParams.extend({ id: z.preprocess(nameInPath, Label) }) };

  app.get(
    `${path}/:id`,
    { config: { access: "read" }, schema: { ...one, summary: "One task" } },
    ({ caller, params }) => getTask(store, agentFor(caller, params.agent), params.id),
  );

  app.patch(
    `${path}/:id`,
    { config, schema: { ...one, summary: "Edit a task's input, checks or reference", body: TaskEdit } },
    ({ caller, params, body }) => editTask(store, agentFor(caller, params.agent), params.id, body, caller.name),
  );

  app.delete(
    `${path}/:id`,
    { config, schema: { ...one, summary: "Remove a task" } },
    async ({ caller, params }, reply) => {
      await removeTasks(store, agentFor(caller, params.agent), [params.id], caller.name);
      return reply.code(204).send();
    },
  );
}
