// One turn's spans, in the GenAI conventions and nothing of our own.
import type { Random } from "../src/lib/random.ts";
import { GEN_AI, OPERATION } from "../src/model/attributes.ts";
import { several } from "./lists.ts";
import { spanOf, type Values } from "./otlp.ts";
import type { Prose } from "./prose.ts";
import { pick, randomBytes } from "./random.ts";

const TOOLS = ["search", "read_file", "write_file", "exec", "fetch", "query_orders", "send_mail", "calendar"];
const ERRORS = ["connection refused", "no such file", "quota exceeded", "permission denied"];
const FAILURE_RATE = 0.08;
const STEP_MS = 1000;

export interface Setting {
  random: Random;
  prose: Prose;
  systemPrompt: string;
  agent: string;
  conversation: string;
  model: string;
  /** Further attributes of the root. */
  labels: Values;
  startMs: number;
}

/** Prose needs no escapes. */
const message = (role: string, prose: string): string =>
  `[{"role":"${role}","parts":[{"type":"text","content":"${prose}"}]}]`;

/** Each step starts a second after the last. */
export class Turn {
  readonly #setting: Setting;
  readonly #traceId: Buffer;
  readonly #rootId: Buffer;
  readonly #history: string[] = [];
  #steps = 0;

  constructor(setting: Setting) {
    this.#setting = setting;
    this.#traceId = randomBytes(setting.random, 16);
    this.#rootId = randomBytes(setting.random, 8);
  }

  get traceId(): string {
    return this.#traceId.toString("hex");
  }

  /** The size of the messages that `modelWithHistory` repeats, each counted once. */
  get historyBytes(): number {
    return Buffer.byteLength(this.#history.join());
  }

  model(input = message("user", this.#setting.prose.text(160))): Buffer {
    const { random, prose, model } = this.#setting;
    return this.#step(`chat ${model}`, 200 + random() * 700, {
      [GEN_AI.operation]: OPERATION.model,
      [GEN_AI.provider]: "openai",
      [GEN_AI.requestModel]: model,
      [GEN_AI.inputTokens]: 1000 + Math.floor(random() * 2000),
      [GEN_AI.outputTokens]: 20 + Math.floor(random() * 200),
      [GEN_AI.inputMessages]: input,
      [GEN_AI.outputMessages]: message("assistant", prose.text(160)),
    });
  }

  /** A model call that is sent every earlier message of this kind again, and a new one with this part. */
  modelWithHistory(part: object): Buffer {
    this.#history.push(JSON.stringify({ role: this.#history.length % 2 ? "assistant" : "user", parts: [part] }));
    return this.model(`[${this.#history.join()}]`);
  }

  tool(query = this.#setting.prose.text(60)): Buffer {
    const { random, prose } = this.#setting;
    const name = pick(random, TOOLS);
    const error = random() < FAILURE_RATE ? pick(random, ERRORS) : undefined;
    const values = {
      [GEN_AI.operation]: OPERATION.tool,
      [GEN_AI.toolName]: name,
      [GEN_AI.toolCallId]: `call_${randomBytes(random, 8).toString("hex")}`,
      [GEN_AI.toolArguments]: `{"query":"${query}"}`,
      [GEN_AI.toolResult]: error ? `{"error":"${error}"}` : `{"text":"${prose.text(290)}"}`,
    };
    return this.#step(`execute_tool ${name}`, 5 + random() * 500, values, error);
  }

  tools(count: number): Buffer[] {
    return several(count, () => this.tool());
  }

  /** The agent's span, which an exporter sends last. */
  root(): Buffer {
    const { prose, agent, conversation, systemPrompt, startMs, labels } = this.#setting;
    return spanOf({
      traceId: this.#traceId,
      spanId: this.#rootId,
      name: `invoke_agent ${agent}`,
      startMs,
      durationMs: (this.#steps + 1) * STEP_MS,
      values: {
        [GEN_AI.operation]: OPERATION.agent,
        [GEN_AI.agentName]: agent,
        [GEN_AI.conversationId]: conversation,
        [GEN_AI.systemInstructions]: systemPrompt,
        [GEN_AI.inputMessages]: message("user", prose.text(160)),
        [GEN_AI.outputMessages]: message("assistant", prose.text(320)),
        ...labels,
      },
    });
  }

  #step(name: string, durationMs: number, values: Values, error?: string): Buffer {
    return spanOf({
      traceId: this.#traceId,
      spanId: randomBytes(this.#setting.random, 8),
      parentSpanId: this.#rootId,
      name,
      startMs: this.#setting.startMs + this.#steps++ * STEP_MS,
      durationMs,
      values,
      error,
    });
  }
}
