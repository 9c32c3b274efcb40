// Who writes to the support agent, and what they say of its answers.
import type { AgentMemory } from "../sdk/index.ts";
import type { Stage } from "./stage.ts";
import { ARTICLES, answer, briefing, FALSE_COMFORT, PRODUCTS } from "./support-agent.ts";

const CORRECTION = "Parcel tracking is not answering, so I cannot say on which day it will arrive.";
const ABOUT_THEMSELVES = [
  { kind: "preference", content: "Wants parcels left with the neighbour at number 12." },
  { kind: "preference", content: "Prefers store credit to a refund." },
  { kind: "fact", content: "Cooks on an induction hob." },
  { kind: "fact", content: "Lives in Bergen, Norway." },
] as const;

function isContent(output: string | undefined): boolean {
  if (output === undefined || output.includes("newsletter")) return false;
  return !output.includes("refunded") || output.includes("five");
}

async function react(stage: Stage, conversationId: string, output: string | undefined, zeal: number): Promise<void> {
  if (output === FALSE_COMFORT)
    await stage.feedback({ conversationId, comment: "It did not come the next day.", correction: CORRECTION });
  else if (stage.dice.chance(zeal)) await stage.feedback({ conversationId, score: isContent(output) });
}

/** One customer's conversation, of one to three turns. With `memory`, the agent recalls before it answers. */
export async function serveCustomer(stage: Stage, systemPrompt: string, memory?: AgentMemory): Promise<void> {
  const { dice } = stage;
  const [order, product] = [dice.between(40_000, 89_999), dice.pick(PRODUCTS)];
  const typed = `${dice.chance(0.3) ? "#" : ""}${order}`;
  const tracking = `Where is my ${product}? The order is ${typed}.`;
  const refund = `The ${product} from order ${typed} arrived damaged. Can I have a refund?`;
  const question = dice.pick([...ARTICLES.keys()]);
  const inputs = dice.pick([[tracking], [question], [refund], [question, tracking], [tracking, refund, question]]);
  const who = {
    conversationId: `chat-${order}-${dice.between(100, 999)}`,
    userId: `chat:customer-${dice.between(1, 120)}`,
  };
  for (const input of inputs) {
    const output = await stage.turn({ ...who, ...briefing(input, systemPrompt) }, async () => {
      const recalled = await memory?.recall({ ...who, query: input });
      return answer(stage, input, [systemPrompt, recalled?.context].join("\n"));
    });
    await react(stage, who.conversationId, output, memory ? 0.8 : 0.04);
  }
  if (dice.chance(0.1)) await memory?.remember({ ...who, ...dice.pick(ABOUT_THEMSELVES) });
}
