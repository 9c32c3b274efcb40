// Whole turns, as an agent with the GenAI conventions sends them.
import { messages, result, spanId, trace, usage } from "./spans.ts";

type Call = [tool: string, given: object | undefined, answer: unknown];

interface Told {
  /** Milliseconds after START_MS. */
  start?: number;
  duration?: number;
  agent?: string;
  user?: string;
  talk?: string;
  asked?: string;
  answer?: string;
  calls?: Call[];
  model?: string;
  prompt?: string;
  /** Further attributes of the top span, and of each model call. */
  top?: object;
  ofModel?: object;
  status?: object;
}

/** A model call of 1,000 and 100 tokens of gpt-4o. */
export const CALL_COST = 0.0035;

/** A model call asks for each tool call, and a last one answers. */
export function turn(told: Told = {}) {
  const { start = 0, duration = 1000, asked = "Hello", answer = "Hello to you", calls = [], model = "gpt-4o" } = told;
  const spans = trace();
  const modelCall = (id: number, values = {}) =>
    spans.model(
      id,
      1,
      {
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": model,
        ...usage(1000, 100),
        ...values,
        ...told.ofModel,
      },
      { start: start + 10 * id },
    );
  const top = {
    "spanwheel.agent": told.agent ?? "shop",
    "user.id": told.user,
    "gen_ai.conversation.id": told.talk,
    "gen_ai.system_instructions": told.prompt && JSON.stringify([{ type: "text", content: told.prompt }]),
    "gen_ai.input.messages": messages("user", asked),
    "gen_ai.output.messages": messages("assistant", answer),
    ...told.top,
  };
  return {
    id: `${spans.traceId}-${spanId(1)}`,
    traceId: spans.traceId,
    spans: [
      ...calls.flatMap(([name, given, said], at) => {
        const values = { "gen_ai.tool.call.arguments": given && JSON.stringify(given), ...result(said) };
        return [modelCall(2 * at + 2), spans.tool(2 * at + 3, 1, name, values, { start: start + 20 * at + 30 })];
      }),
      modelCall(2 * calls.length + 2, { "gen_ai.output.messages": messages("assistant", answer) }),
      spans.agent(1, null, top, { start, duration, status: told.status }),
    ],
  };
}

export const spansOf = (turns: { spans: object[] }[]) => turns.flatMap(({ spans }) => spans);

export const DECLINED = { error: "card 4242 was declined" };
export const WORKED = { ok: true };
