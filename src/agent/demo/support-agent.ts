// A shop's support agent. Its fault: it passes order numbers on as customers type them, until a release tells it not to.
import type { TurnDetails } from "../sdk/index.ts";
import { NEWSLETTER, REFUND_TIME } from "./lessons.ts";
import type { Stage } from "./stage.ts";

export const SUPPORT_AGENT = "support";
export const SUPPORT_PROMPT =
  "You answer the customers of a kitchenware shop. Look facts up with the tools; never guess.";
export const EARLIER_PROMPT = "You answer the customers of a kitchenware shop. Look facts up with the tools.";
export const REMOVE_HASH = 'Order numbers are digits only. Remove a leading "#" before you call find_order.';
export const HALF_CURES = {
  tracking: 'When a customer asks where a parcel is, drop the "#" from the order number.',
  refund: 'When a customer asks for a refund, drop the "#" from the order number.',
};
/** The fault that outcomes exist to show: a confident answer on top of a failed call. */
export const FALSE_COMFORT = "Good news: your parcel is on its way and should arrive tomorrow.";

export const PRODUCTS = ["cast-iron pan", "bread knife", "coffee grinder", "stock pot", "kitchen scale", "tea kettle"];
export const ARTICLES = new Map([
  ["Can the cast-iron pan go in the dishwasher?", "No. Wash it by hand, dry it at once and rub in a little oil."],
  ["Do you ship to Norway?", "Yes. Delivery takes four to six working days, and duties are included."],
  ["How long is the warranty on knives?", "Ten years against faults in material and making."],
  ["Does the stock pot work on induction?", "Yes, its base works on every kind of hob."],
]);

interface Visit {
  stage: Stage;
  order: number;
  /** The order's number as the customer wrote it. */
  typed: string;
  product: string;
  removesHash: boolean;
  /** Its prompt, and what it recalled. */
  told: string;
}

async function findOrder({ stage, order, typed, product, removesHash }: Visit): Promise<void> {
  const find = (id: string, result: object): Promise<void> =>
    stage.tool({ name: "find_order", arguments: { id } }, 90, result);
  await stage.think();
  if (typed.startsWith("#") && !removesHash) {
    await find(typed, { ok: false, error: `no order has the id ${typed}` });
    await stage.think("The # is not part of the number. I will try again without it.");
  }
  await find(String(order), { ok: true, order: { id: order, item: product, state: "shipped" } });
}

async function tracking(visit: Visit): Promise<string | undefined> {
  const { stage, order } = visit;
  await findOrder(visit);
  await stage.think();
  const track = { name: "track_parcel", arguments: { order } };
  if (stage.dice.chance(0.05)) {
    await stage.tool(track, 3000, new DOMException("the carrier did not answer in time", "TimeoutError"));
    return stage.think("It has shipped, but the carrier's tracking is not answering. Please ask again in an hour.");
  }
  if (stage.dice.chance(0.08)) {
    await stage.tool(track, 200, { status: 503 });
    return stage.think(FALSE_COMFORT);
  }
  const day = stage.dice.pick(["Monday", "Tuesday", "Thursday", "Friday"]);
  await stage.tool(track, 320, { status: 200, last_scan: "regional depot", expected: day });
  return stage.think(`Your ${visit.product} is at the regional depot and should arrive on ${day}.`);
}

async function refund(visit: Visit): Promise<string | undefined> {
  const { stage, order, product } = visit;
  await findOrder(visit);
  await stage.turn({ name: "policy-checker", input: `May a damaged ${product} be refunded?` }, async () => {
    await stage.think();
    const found = { ok: true, passages: ["Goods damaged in transit are refunded in full within 30 days."] };
    await stage.tool({ name: "search_docs", arguments: { query: "refund damaged in transit" } }, 140, found);
    return stage.think("Yes: damage in transit is refunded in full within 30 days.");
  });
  const paymentMs = 530 + stage.dice.between(19, 120);
  // By the order, so that a rollout refunds what the recording did.
  const amount = 19 + (order % 102);
  const isRefused = stage.dice.chance(0.1);
  const result = isRefused
    ? { success: false, error: `payment ${order + 7000} was already refunded` }
    : { success: true, refund_id: `re_${order}` };
  await stage.tool({ name: "issue_refund", arguments: { order, amount, currency: "EUR" } }, paymentMs, result);
  // Every other time, it claims a refund that it did not make.
  if (isRefused && order % 2 === 0) return stage.think(`Done. I have issued a refund of €${amount}.`);
  if (isRefused) return stage.think("This order was already refunded. The money should reach you within five days.");
  // Nothing in this result says whether it worked, so its outcome is unknown until an operator adds a rule.
  const mail = { to: "customer", template: "refund_issued", order };
  await stage.tool({ name: "send_email", arguments: mail }, 240, {
    state: stage.dice.chance(0.9) ? "sent" : "bounced",
  });
  const wait = visit.told.includes(REFUND_TIME.content) ? " It takes up to five working days." : "";
  return stage.think(`I am sorry about the damage. I have refunded €${amount} and sent you a confirmation.${wait}`);
}

async function question(stage: Stage, query: string, told: string): Promise<string | undefined> {
  const passage = ARTICLES.get(query);
  await stage.think();
  await stage.tool({ name: "search_docs", arguments: { query } }, 140, {
    ok: true,
    passages: passage ? [passage] : [],
  });
  if (!passage) return stage.think("I can only help with this shop's products and orders.");
  const invitation = told.includes(NEWSLETTER.content) ? " Do join our newsletter!" : "";
  // A run that ends without an answer is neither a success nor a known failure.
  return stage.think(stage.dice.chance(0.1) ? undefined : passage + invitation);
}

export const briefing = (input: string, systemPrompt: string): TurnDetails => ({
  input,
  systemPrompt,
  tools: ["find_order", "track_parcel", "issue_refund", "search_docs", "send_email"],
});

export const errandOf = (input: string): "refund" | "tracking" => (input.includes("refund") ? "refund" : "tracking");

/** What the agent does depends on the request and on what it was told. */
export function answer(stage: Stage, input: string, told: string): Promise<string | undefined> {
  const [typed, order] = /#?(\d{5})/.exec(input) ?? [];
  if (!typed) return question(stage, input, told);
  const errand = errandOf(input);
  const removesHash = [REMOVE_HASH, HALF_CURES[errand]].some((cure) => told.includes(cure));
  const product = PRODUCTS.find((name) => input.includes(name)) ?? "parcel";
  return { refund, tracking }[errand]({ stage, order: Number(order), typed, product, removesHash, told });
}
