// The seeded spans that every system is sent, in the GenAI conventions and nothing of our own.

import { type Random, seededRandom } from "../src/lib/random.ts";
import { GEN_AI, OPERATION, OTEL } from "../src/model/attributes.ts";
import { encode, RequestType, ResourceType, ScopeType, SpanType } from "../src/otlp/schema.ts";
import { Prose } from "./prose.ts";

export const SPANS_PER_TURN = 10;
export const TOOL_CALLS_PER_TURN = 6;
export const SPANS_PER_REQUEST = 500;
export const AGENTS = ["support", "research", "billing", "build"];

const TOOLS = ["search", "read_file", "write_file", "exec", "fetch", "query_orders", "send_mail", "calendar"];
const ERRORS = ["connection refused", "no such file", "quota exceeded", "permission denied"];
const FAILURE_RATE = 0.08;
const TURNS_PER_CONVERSATION = 5;
const TURN_INTERVAL_MS = 3000;
const FIRST_START_MS = Date.UTC(2026, 0, 1);
const [OK, ERROR] = [1, 2];

type Values = Record<string, string | number>;

interface Turn {
  traceId: Buffer;
  rootId: Buffer;
  startMs: number;
  agent: string;
}

const attributesOf = (values: Values): object[] =>
  Object.entries(values).map(([key, value]) => ({
    key,
    value: typeof value === "string" ? { stringValue: value } : { intValue: value },
  }));

const message = (role: string, content: string): string =>
  JSON.stringify([{ role, parts: [{ type: "text", content }] }]);

const RESOURCE = encode(ResourceType, { attributes: attributesOf({ [OTEL.serviceName]: "bench" }) });
const SCOPE = encode(ScopeType, { name: "bench" });

const requestOf = (spans: Buffer[]): Buffer =>
  encode(RequestType, { resourceSpans: [{ resource: RESOURCE, scopeSpans: [{ scope: SCOPE, spans }] }] });

/** Each call goes on where the last ended, so no trace is made twice. */
export class Workload {
  readonly prose: Prose;
  readonly #random: Random;
  readonly #systemPrompt: string;
  #turns = 0;

  constructor(seed = 1) {
    this.#random = seededRandom(seed);
    this.prose = new Prose(this.#random);
    this.#systemPrompt = JSON.stringify([{ type: "text", content: this.prose.text(4096) }]);
  }

  /** OTLP requests in protobuf that hold `spans` spans, a multiple of 500, in whole turns. */
  requests(spans: number): Buffer[] {
    return Array.from({ length: spans / SPANS_PER_REQUEST }, () =>
      requestOf(Array.from({ length: SPANS_PER_REQUEST / SPANS_PER_TURN }, () => this.#wholeTurn()).flat()),
    );
  }

  /** One turn of tool calls, spread over requests, with its agent span last as an exporter would send it. */
  longTurn(spans: number, requests: number): Buffer[] {
    const turn = this.#nextTurn();
    const all = [...Array.from({ length: spans - 1 }, (_, step) => this.#tool(turn, step)), this.#agent(turn, spans)];
    const size = spans / requests;
    return Array.from({ length: requests }, (_, index) => requestOf(all.slice(index * size, (index + 1) * size)));
  }

  /** The start of the turn that lies this share of the way through those made so far. */
  timeAt(share: number): Date {
    return new Date(FIRST_START_MS + Math.ceil(share * this.#turns) * TURN_INTERVAL_MS);
  }

  #wholeTurn(): Buffer[] {
    const turn = this.#nextTurn();
    const steps = Array.from({ length: SPANS_PER_TURN - 1 }, (_, step) =>
      step % 4 === 0 ? this.#model(turn, step) : this.#tool(turn, step),
    );
    return [...steps, this.#agent(turn, SPANS_PER_TURN)];
  }

  #nextTurn(): Turn {
    const number = this.#turns++;
    return {
      traceId: this.#id(16),
      rootId: this.#id(8),
      startMs: FIRST_START_MS + number * TURN_INTERVAL_MS,
      agent: AGENTS[Math.floor(number / TURNS_PER_CONVERSATION) % AGENTS.length] as string,
    };
  }

  #agent(turn: Turn, steps: number): Buffer {
    const values = {
      [GEN_AI.operation]: OPERATION.agent,
      [GEN_AI.agentName]: turn.agent,
      [GEN_AI.conversationId]: `conversation-${Math.floor((this.#turns - 1) / TURNS_PER_CONVERSATION)}`,
      [GEN_AI.systemInstructions]: this.#systemPrompt,
      [GEN_AI.inputMessages]: message("user", this.prose.text(160)),
      [GEN_AI.outputMessages]: message("assistant", this.prose.text(320)),
    };
    const fields = { spanId: turn.rootId, parentSpanId: undefined };
    return this.#span(turn, `invoke_agent ${turn.agent}`, 0, steps * 1000, values, fields);
  }

  #model(turn: Turn, step: number): Buffer {
    return this.#span(turn, "chat model-a", step * 1000, 200 + this.#random() * 700, {
      [GEN_AI.operation]: OPERATION.model,
      [GEN_AI.provider]: "openai",
      [GEN_AI.requestModel]: "model-a",
      [GEN_AI.inputTokens]: 1000 + Math.floor(this.#random() * 2000),
      [GEN_AI.outputTokens]: 20 + Math.floor(this.#random() * 200),
      [GEN_AI.inputMessages]: message("user", this.prose.text(160)),
      [GEN_AI.outputMessages]: message("assistant", this.prose.text(160)),
    });
  }

  #tool(turn: Turn, step: number): Buffer {
    const name = this.#pick(TOOLS);
    const error = this.#random() < FAILURE_RATE ? this.#pick(ERRORS) : undefined;
    const values = {
      [GEN_AI.operation]: OPERATION.tool,
      [GEN_AI.toolName]: name,
      [GEN_AI.toolCallId]: `call_${this.#id(8).toString("hex")}`,
      [GEN_AI.toolArguments]: JSON.stringify({ query: this.prose.text(60) }),
      [GEN_AI.toolResult]: JSON.stringify(error ? { error } : { text: this.prose.text(290) }),
    };
    const fields = error ? { status: { code: ERROR, message: error } } : {};
    return this.#span(turn, `execute_tool ${name}`, step * 1000, 5 + this.#random() * 500, values, fields);
  }

  #span(turn: Turn, name: string, offsetMs: number, durationMs: number, values: Values, fields = {}): Buffer {
    const nanoseconds = (afterMs: number): string => `${turn.startMs + Math.round(afterMs)}000000`;
    return encode(SpanType, {
      traceId: turn.traceId,
      spanId: this.#id(8),
      parentSpanId: turn.rootId,
      name,
      kind: 1,
      startTimeUnixNano: nanoseconds(offsetMs),
      endTimeUnixNano: nanoseconds(offsetMs + durationMs),
      attributes: attributesOf(values),
      status: { code: OK },
      ...fields,
    });
  }

  #id(bytes: number): Buffer {
    return Buffer.from(Array.from({ length: bytes }, () => this.#random() * 256));
  }

  #pick(choices: string[]): string {
    return choices[Math.floor(this.#random() * choices.length)] as string;
  }
}

export const bytesOf = (requests: Buffer[]): number => requests.reduce((sum, { length }) => sum + length, 0);
