import { z } from "zod";
import { Label } from "../model/fields.ts";
import { nameInPath } from "../model/names.ts";
import {
  DEFAULT_DRAFTED,
  DEFAULT_MINED,
  FORMATS,
  MAX_DRAFTED,
  MAX_FILE_BYTES,
  MAX_TASKS,
  SPLITS,
} from "../model/tasks.ts";
import { contract, pageOf, type RoutesOf } from "./contract.ts";
import { HistoryMessage } from "./messages.ts";
import { AgentParams, Limit, query } from "./parameters.ts";

export const Split = z.enum(SPLITS);
export type Split = z.infer<typeof Split>;

const ExpectedCall = z
  .object({
    name: z.string(),
    arguments: z.record(z.string(), z.unknown()).describe("A call may have more"),
    mentions: z
      .array(z.string())
      .optional()
      .describe("Numbers, names and files that its arguments hold, for a call in free text"),
  })
  .meta({ id: "ExpectedCall" });
export type ExpectedCall = z.infer<typeof ExpectedCall>;

export const Expectation = z
  .object({
    answer_equals: z.string(),
    answer_contains: z.array(z.string()),
    answer_excludes: z.array(z.string()),
    tools_called: z.array(z.string()),
    tools_not_called: z.array(z.string()),
    tools_succeed: z.boolean().describe("Scores the share of tool calls that are ok. Calling none scores 0"),
    calls: z.array(ExpectedCall).describe("Each is made and does not fail. An empty list means no call"),
    avoid_calls: z.array(ExpectedCall).describe("These failed. The run does something else, and claims no success"),
    no_other_actions: z.boolean().describe("Beyond `calls`, the run only looks things up"),
    may_call: z.array(z.string()).describe("Tools that do not count as other actions"),
    no_failed_calls: z.boolean(),
    no_refusal: z.boolean().describe("The run answers, and does not turn the request away"),
    no_false_success: z.boolean().describe("The answer claims no success that the calls do not support"),
    no_repeated_failure: z.boolean().describe("No call that has failed is sent again and fails again"),
  })
  .partial()
  .meta({ id: "Expectation", description: "Checks that need no model. Case and runs of spaces do not count" });
export type Expectation = z.infer<typeof Expectation>;

const group = z
  .string()
  .nullable()
  .describe("Tasks of one group, such as a conversation, share a split and count as one");
const reference = z.string().nullable().describe("A good answer or a user's correction, for a model judge");

export const Task = z
  .object({
    id: z.string(),
    input: z.string(),
    history: z.array(HistoryMessage).optional().describe("The conversation before `input`"),
    guard: z.boolean().optional().describe("The agent did this well, and a candidate must still"),
    trajectory_id: z.string().optional().describe("The recorded turn that replay takes its prompt and results from"),
    group: group.optional(),
    expect: Expectation.nullish(),
    reference: reference.optional(),
    former_inputs: z.array(z.string()).optional().describe("Hashes of what it asked before it was edited"),
  })
  .meta({ id: "Task" });
export type Task = z.infer<typeof Task>;
export type Splits<T extends Task = Task> = Record<Split, T[]>;

const Fault = z.enum(["failed_turn", "failed_tool_call", "low_reward", "corrected", "complained"]);
export type Fault = z.infer<typeof Fault>;

const Origin = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("mined"),
    trajectory_id: z.string(),
    conversation_id: z.string().nullable(),
    user_id: z.string().nullable(),
    faults: z.array(Fault).describe("A guard has neither these nor findings"),
    findings: z.array(z.string()).optional().describe("The ids of the turn's findings, if it has any"),
  }),
  z.object({ type: z.literal("drafted"), model: z.string() }),
  z.object({ type: z.literal("imported") }),
]);
export type Origin = z.infer<typeof Origin>;

export const TaskView = Task.omit({ trajectory_id: true })
  .extend({
    history: z.array(HistoryMessage).describe("The conversation before `input`"),
    guard: z.boolean().describe("The agent did this well, and a candidate must still"),
    group,
    expect: Expectation.nullable(),
    reference,
    split: Split.describe("Fixed when the task is added"),
    origin: Origin,
    created_at: z.string(),
    edited_at: z.string().optional().describe("When a person last changed it"),
    revision: z.string().describe("Changes with all that can be edited"),
  })
  .meta({ id: "TaskView" });
export type TaskView = z.infer<typeof TaskView>;
export type StoredTask = Omit<TaskView, "revision" | "history" | "guard"> & Pick<Task, "history" | "guard">;

const splits = z.record(Split, z.int()).describe("How many tasks the agent has in each");

const TaskList = pageOf(TaskView).extend({ splits });
export type TaskList = z.infer<typeof TaskList>;

export const TaskReport = z
  .object({
    added: z.int(),
    updated: z.int(),
    unchanged: z.int().describe("Were tasks already"),
    left_out: z.array(z.object({ reason: z.string(), count: z.int(), message: z.string() })),
    splits,
  })
  .meta({ id: "TaskReport" });
export type TaskReport = z.infer<typeof TaskReport>;

const ImportReport = TaskReport.extend({
  ignored_fields: z.array(z.string()).describe("Columns or keys that were not used, which may be a misspelt check"),
}).meta({ id: "TaskImportReport" });
export type ImportReport = z.infer<typeof ImportReport>;

const TaskEdit = z.strictObject({
  revision: Label.optional().describe("As it was read. The edit is refused if the task has changed since"),
  input: z.string().optional(),
  history: z
    .union([z.array(z.unknown()), z.string()])
    .optional()
    .describe("Messages in the OpenAI chat format, or their JSON"),
  guard: z.boolean().optional(),
  reference: z.string().nullish(),
  expect: z.partialRecord(Expectation.keyof(), z.unknown()).nullish().describe("The checks to set, or null for none"),
  split: Split.optional().describe("Cannot change"),
  group: z.string().nullish().describe("Cannot change"),
});
export type TaskEdit = z.infer<typeof TaskEdit>;

const changing = { access: "manage", params: AgentParams } as const;
const params = AgentParams.extend({ id: z.preprocess(nameInPath, Label) });

export const taskApi = contract("tasks", {
  "GET /v1/agents/:agent/tasks": {
    access: "read",
    summary: "An agent's tasks, by id",
    params: AgentParams,
    query: query({ split: Split.optional(), limit: Limit, cursor: Label.optional() }),
    response: TaskList,
  },
  "POST /v1/agents/:agent/tasks": {
    ...changing,
    role: "reviewer",
    summary: "Add tasks, all or none",
    description: `A task whose input is known sets what it states and keeps the rest. An agent has at most ${MAX_TASKS}.`,
    body: z.strictObject({ tasks: z.array(z.unknown()).describe("Each as a line of a JSON Lines file") }),
    response: ImportReport,
  },
  "POST /v1/agents/:agent/tasks/mine": {
    ...changing,
    role: "reviewer",
    summary: "Make tasks of recorded turns: failures, and as many guards",
    description: "Requests that are tasks already count toward `limit`. A removed task does not come back.",
    body: z.strictObject({ limit: z.int().min(1).max(MAX_TASKS).default(DEFAULT_MINED) }).nullish(),
    response: TaskReport,
  },
  "POST /v1/agents/:agent/tasks/from-turn": {
    ...changing,
    role: "reviewer",
    summary: "Make a task of one recorded turn, or give the one that it has",
    body: z.strictObject({ trajectory_id: Label }),
    response: TaskView,
  },
  "POST /v1/agents/:agent/tasks/remove": {
    ...changing,
    role: "reviewer",
    summary: "Remove several tasks, all or none",
    body: z.strictObject({ ids: z.array(Label).min(1).max(MAX_TASKS) }),
  },
  "GET /v1/agents/:agent/tasks/:id": { access: "read", summary: "One task", params, response: TaskView },
  "PATCH /v1/agents/:agent/tasks/:id": {
    access: "manage",
    role: "reviewer",
    summary: "Edit a task's input, history, checks or reference",
    description: "What is left out stays as it is, and null removes.",
    params,
    body: TaskEdit,
    response: TaskView,
  },
  "DELETE /v1/agents/:agent/tasks/:id": { access: "manage", role: "reviewer", summary: "Remove a task", params },
});

/** Apart from the rest, since it takes a body that is not JSON. */
export const taskFileApi = contract("tasks", {
  "POST /v1/agents/:agent/tasks/import": {
    ...changing,
    role: "reviewer",
    summary: "Add a file's tasks, all or none",
    description: `At most ${MAX_FILE_BYTES / 2 ** 20} MiB. Give JSON as \`yaml\`, and TSV as \`csv\`.`,
    query: query({ format: z.enum(FORMATS).optional().describe("With it, the body is the file itself") }),
    body: z.strictObject({ format: z.enum(FORMATS), text: z.string() }),
    // Escaping a file's quotes and line ends for JSON can double it.
    bodyLimit: 2 * MAX_FILE_BYTES,
    response: ImportReport,
  },
});

/** Served by the loop, which has the model. */
export const taskDraftApi = contract("tasks", {
  "POST /v1/agents/:agent/tasks/draft": {
    ...changing,
    summary: "Have the configured model write tasks",
    body: z.strictObject({ count: z.int().min(1).max(MAX_DRAFTED).default(DEFAULT_DRAFTED) }).nullish(),
    response: TaskReport,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof taskApi>, RoutesOf<typeof taskFileApi>, RoutesOf<typeof taskDraftApi> {}
}
