import { asObject, asText, type JsonObject } from "../../lib/json.ts";
import type { TurnKind } from "../attributes.ts";
import type { TurnFacts } from "../recording/steps.ts";
import { ROLLOUT_SESSION } from "../rollout.ts";
import { CLIENT_ID } from "../users.ts";

const CONTEXT_FIELDS = ["agentId", "sessionKey", "trigger", "channel", "senderId"] as const;
const HTTP_RUN_ID = /^(chatcmpl|resp)_/;
const TASK_IN_SESSION_KEY = /:task=(.*)$/s;

const isTaskId = (id: unknown): id is string =>
  typeof id === "string" && id.length >= 1 && id.length <= 255 && id === id.trim() && !/\p{Cc}/u.test(id);

type OriginFacts = Pick<
  TurnFacts,
  "kind" | "agentName" | "conversationId" | "runId" | "taskId" | "userId" | "channel" | "entryPath"
>;

/** Who or what started a run. No single hook tells all of it, so each adds what it knows. */
export class Origin {
  readonly runId: string;
  readonly #context: Partial<Record<(typeof CONTEXT_FIELDS)[number], string>> = {};
  readonly #taskIds = new Set<unknown>();

  constructor(runId: string, taskId: string | undefined) {
    this.runId = runId;
    if (taskId) this.#taskIds.add(taskId);
  }

  learn(event: JsonObject, context: JsonObject): void {
    for (const field of CONTEXT_FIELDS) this.#context[field] ??= asText(context[field]);
    this.#context.senderId ??= asText(asObject(context.requester)?.senderId);
    for (const id of [event.taskId, event.task_id, context.taskId, context.task_id]) {
      if (id !== undefined && id !== null) this.#taskIds.add(id);
    }
  }

  get sessionKey(): string | undefined {
    return this.#context.sessionKey;
  }

  /** Whether the host wrote the prompt itself: a heartbeat, a memory flush or a sub-agent's report. */
  get isPromptedByHost(): boolean {
    return this.#isReport() || this.#isHousekeeping();
  }

  facts(): OriginFacts {
    const { agentId, sessionKey, channel, senderId } = this.#context;
    const kind = this.#kind();
    return {
      kind,
      agentName: agentId ?? /^agent:([^:]+):/.exec(sessionKey ?? "")?.[1],
      conversationId: sessionKey,
      runId: this.runId,
      taskId: this.#taskId(),
      userId: senderId && !CLIENT_ID.test(senderId) ? senderId : undefined,
      channel,
      entryPath: kind === "user" ? this.#userPath() : kind,
    };
  }

  #isReport(): boolean {
    return this.runId.startsWith("announce:");
  }

  #isHousekeeping(): boolean {
    return this.#context.trigger === "heartbeat" || this.#context.trigger === "memory";
  }

  #kind(): TurnKind {
    const session = this.#context.sessionKey?.replace(/^agent:[^:]+:/, "") ?? "";
    // Whatever else wakes a rollout's session must stay out of the statistics too.
    if (session.startsWith(ROLLOUT_SESSION)) return "rollout";
    if (session.startsWith("subagent:") || this.#isReport()) return "subagent";
    if (this.#isHousekeeping()) return "heartbeat";
    return this.#context.trigger === "cron" || session.startsWith("cron:") ? "cron" : "user";
  }

  #userPath(): string {
    if (HTTP_RUN_ID.test(this.runId)) return "http";
    return this.#context.channel ? `chat:${this.#context.channel}` : "cli";
  }

  /** An id is never repaired or chosen among several: a wrong join is worse than none. */
  #taskId(): string | undefined {
    const inKey = TASK_IN_SESSION_KEY.exec(this.#context.sessionKey ?? "")?.slice(1) ?? [];
    const [id, ...others] = new Set([...this.#taskIds, ...inKey]);
    return others.length === 0 && isTaskId(id) ? id : undefined;
  }
}
