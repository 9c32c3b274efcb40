// Turns of a shop's agent, with users, models, prompts and tenants, at chosen times before now.
import { DAY } from "../../src/lib/time.ts";
import { ERROR, messages, OK, result, START_MS, trace, usage } from "../support/spans.ts";

export interface ShopTurn {
  input?: string;
  output?: string;
  daysAgo?: number;
  user?: string;
  conversation?: string;
  model?: string;
  /** At the price of gpt-4o, 400,000 cost one dollar. */
  tokens?: number;
  prompt?: string;
  /** Its call of cancel_order fails so. */
  error?: string;
  attributes?: object;
}

const NOW = Date.now();
let made = 0;

/** Of two turns of one day, the later made starts later. */
export function shopTurn({ input = "Cancel it", output = "One moment.", daysAgo = 1, ...turn }: ShopTurn) {
  const { agent, model, tool } = trace();
  const start = NOW - START_MS - daysAgo * DAY + 1000 * made++;
  const said = {
    "gen_ai.input.messages": messages("user", input),
    "gen_ai.output.messages": messages("assistant", output),
    "gen_ai.conversation.id": turn.conversation,
    "user.id": turn.user,
    ...turn.attributes,
  };
  const asked = {
    "gen_ai.provider.name": "openai",
    "gen_ai.request.model": turn.model ?? "gpt-4o",
    "gen_ai.system_instructions": turn.prompt && JSON.stringify([{ type: "text", content: turn.prompt }]),
    ...usage(turn.tokens ?? 4000, 0),
  };
  const call = { "gen_ai.tool.call.arguments": JSON.stringify({ order: made }), ...(!turn.error && result("gone")) };
  const status = turn.error ? { ...ERROR, message: turn.error } : OK;
  return [
    agent(1, null, said, { start, duration: 100, status: OK }),
    model(2, 1, asked, { start: start + 1 }),
    tool(3, 1, "cancel_order", call, { start: start + 20, status }),
  ];
}
