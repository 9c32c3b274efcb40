// Finds the tool span of each call that a model asked for.
import { isObject } from "../lib/json.ts";
import type { ToolRequest } from "./content/parts.ts";
import type { NodeOf, ToolStep } from "./steps.ts";

type Tool = NodeOf<"tool">;

export interface RequestedCall {
  request: ToolRequest;
  model: NodeOf<"model">;
  tool?: Tool;
}

type Call = Pick<ToolStep, "name" | "arguments" | "isUnnamed">;

const NS_PER_MS = 1_000_000n;

/** A tool with one parameter is often given the bare value, so only values are compared. */
const argumentsKey = ({ arguments: given }: Call): string =>
  JSON.stringify(isObject(given) ? Object.values(given) : [given]);

/** For spans without the call's id, from the surest likeness to the weakest. */
const LIKENESSES: ((call: Call) => string)[] = [
  (call) => `${call.name} ${argumentsKey(call)}`,
  ({ name }) => name,
  argumentsKey,
];

/** Midway through the model call: a tool can start before a stream ends, and start times are rounded down. */
const askedAt = ({ model: { span } }: RequestedCall): bigint =>
  ((span.startNs + span.endNs) / 2n / NS_PER_MS) * NS_PER_MS;

/** Gives each span the latest request made before it began, and returns the spans left. Both come in start order. */
function pairInTime(asks: RequestedCall[], tools: Tool[]): Tool[] {
  const rounds = [...Map.groupBy(asks, ({ model }) => model).values()].reverse();
  const waiting: RequestedCall[] = [];
  return tools.filter((tool) => {
    for (let next = rounds.at(-1); next?.[0] && askedAt(next[0]) <= tool.span.startNs; next = rounds.at(-1)) {
      for (const ask of next.reverse()) waiting.push(ask);
      rounds.pop();
    }
    const ask = waiting.pop();
    if (ask) ask.tool = tool;
    return !ask;
  });
}

function pairAlike(asks: RequestedCall[], tools: Tool[], keyOf: (call: Call) => string): Tool[] {
  const open = Map.groupBy(
    asks.filter(({ tool }) => !tool),
    ({ request }) => keyOf(request),
  );
  const groups = [...Map.groupBy(tools, ({ step }) => keyOf(step))];
  const left = new Set(groups.flatMap(([key, alike]) => pairInTime(open.get(key) ?? [], alike)));
  return tools.filter((tool) => left.has(tool));
}

/** Some providers number their calls anew in each answer, so an id can occur many times. */
function pairByIds(asks: RequestedCall[], tools: Tool[]): Tool[] {
  const asksById = Map.groupBy(asks, ({ request }) => request.id);
  asksById.delete(undefined);
  const idOf = ({ step }: Tool): string | undefined => step.wrapperCallId ?? step.callId;
  for (const [id, alike] of Map.groupBy(tools, idOf)) {
    const sameId = asksById.get(id) ?? [];
    const left = sameId.length > 1 ? pairInTime(sameId, alike).reverse() : alike.reverse();
    for (const ask of sameId) ask.tool ??= left.pop();
  }
  // A call made inside a wrapper is not what the model asked for, however alike they look.
  return tools.filter((tool) => !asksById.has(idOf(tool)) && tool.step.wrapperCallId === undefined);
}

/** Sets `tool` on every ask that has a span. */
export function pairWithSpans(asks: RequestedCall[], tools: Tool[]): void {
  let left = pairByIds(asks, tools);
  if (left.length === 0 || asks.every(({ tool }) => tool)) return;
  for (const keyOf of LIKENESSES) left = pairAlike(asks, left, keyOf);
  const unnamed = left.filter(({ step }) => step.isUnnamed);
  pairAlike(asks, unnamed, () => "");
}
