// Made-up support conversations as an OpenInference agent sends them: a trace for each turn, and the system prompt and
// whole history on every model call. The means are those of the τ-bench airline data.
import { several } from "../lists.ts";
import { requestOf, spanOf, type Values } from "../otlp.ts";
import { Prose } from "../prose.ts";
import { fastRandom, pick, randomBytes } from "../random.ts";
import { FIRST_START_MS } from "../workload.ts";

const MEAN_CHARACTERS = { question: 100, answer: 315, arguments: 100, result: 640 };
const SYSTEM_CHARACTERS = 6155;
const [MEAN_TURNS, MEAN_CALLS_PER_TURN] = [6.7, 0.87];
const [TOOLS, USERS, FAILURE_RATE] = [14, 500, 0.06];
const CHARACTERS_PER_TOKEN = 4;
const STEP_MS = 1000;

/** Its fields by their OpenInference names. */
type Message = Record<string, string>;

interface Conversation {
  identity: Values;
  history: Message[];
}

function flattened(side: string, messages: Message[]): Values {
  const values: Values = {};
  for (const [index, message] of messages.entries()) {
    for (const [field, text] of Object.entries(message))
      values[`llm.${side}_messages.${index}.message.${field}`] = text;
  }
  return values;
}

const tokensIn = (messages: Message[]): number => Math.ceil(JSON.stringify(messages).length / CHARACTERS_PER_TOKEN);

export class SupportDesk {
  /** Made so far. */
  readonly counts = { spans: 0, toolCalls: 0 };
  readonly #random = fastRandom(4);
  readonly #prose = new Prose(this.#random);
  readonly #system: Message = { role: "system", content: this.#prose.text(SYSTEM_CHARACTERS) };
  readonly #tools = several(TOOLS, (index) => `${this.#prose.word()}_${this.#prose.word()}_${index}`);
  #nowMs = FIRST_START_MS;

  /** A request that holds one conversation. */
  conversation(): Buffer {
    const identity = { "session.id": this.#hex(), "user.id": `customer-${Math.floor(this.#random() * USERS)}` };
    const conversation = { identity, history: [this.#system] };
    const spans = several(Math.round(this.#around(MEAN_TURNS)), () => this.#turn(conversation)).flat();
    this.counts.spans += spans.length;
    return requestOf(spans, "openinference.instrumentation.openai");
  }

  #turn({ identity, history }: Conversation): Buffer[] {
    const [traceId, rootId, startMs] = [randomBytes(this.#random, 16), randomBytes(this.#random, 8), this.#nowMs];
    const spans: Buffer[] = [];
    const valuesOf = (kind: string, own: Values): Values => ({ "openinference.span.kind": kind, ...identity, ...own });
    const step = (name: string, values: Values): void => {
      const ids = { traceId, spanId: randomBytes(this.#random, 8), parentSpanId: rootId };
      spans.push(spanOf({ ...ids, name, startMs: this.#nowMs, durationMs: this.#around(STEP_MS / 2), values }));
      this.#nowMs += STEP_MS;
    };
    const modelSays = (fields: Message): void => {
      const reply = { role: "assistant", ...fields };
      const values = {
        "llm.model_name": "model-a",
        "llm.system": "openai",
        "llm.token_count.prompt": tokensIn(history),
        "llm.token_count.completion": tokensIn([reply]),
        ...flattened("input", history),
        ...flattened("output", [reply]),
      };
      step("ChatCompletion", valuesOf("LLM", values));
      history.push(reply);
    };

    const [question, answer] = [this.#text("question"), this.#text("answer")];
    history.push({ role: "user", content: question });
    // Most turns call no tool, and a few call many.
    while (this.#random() < MEAN_CALLS_PER_TURN / (1 + MEAN_CALLS_PER_TURN)) {
      const [name, id] = [pick(this.#random, this.#tools), `call_${this.#hex()}`];
      const input = JSON.stringify({ request: this.#text("arguments") });
      const fails = this.#random() < FAILURE_RATE;
      const output = fails ? `Error: ${name} found nothing` : JSON.stringify({ record: this.#text("result") });
      const call = "tool_calls.0.tool_call";
      modelSays({ [`${call}.id`]: id, [`${call}.function.name`]: name, [`${call}.function.arguments`]: input });
      step(name, valuesOf("TOOL", { "tool.name": name, "input.value": input, "output.value": output }));
      history.push({ role: "tool", tool_call_id: id, content: output });
      this.counts.toolCalls++;
    }
    modelSays({ content: answer });
    const values = valuesOf("AGENT", { "input.value": question, "output.value": answer });
    const durationMs = this.#nowMs - startMs;
    return [...spans, spanOf({ traceId, spanId: rootId, name: "support", startMs, durationMs, values })];
  }

  #around(mean: number): number {
    return mean * (0.2 + 1.6 * this.#random());
  }

  #text(kind: keyof typeof MEAN_CHARACTERS): string {
    return this.#prose.text(this.#around(MEAN_CHARACTERS[kind]));
  }

  #hex(): string {
    return randomBytes(this.#random, 12).toString("hex");
  }
}
