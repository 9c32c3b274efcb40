// What the spans around a run say about it: message.processed > harness.run > run, with model.usage beside them.
import { asText } from "../../../lib/json.ts";
import { hasRole, type Node, type NodeOf } from "../../steps.ts";
import { readModel } from "../genai.ts";

const named = (node: Node | undefined, name: string): Node | undefined =>
  node?.span.name === `openclaw.${name}` ? node : undefined;
const harnessOf = (run: Node): Node | undefined => named(run.parent, "harness.run");
const messageOf = (run: Node): Node | undefined => named((harnessOf(run) ?? run).parent, "message.processed");

function errorOn(node: Node | undefined): string | undefined {
  if (!node) return undefined;
  const { attributes, status, statusMessage } = node.span;
  if (attributes.get("openclaw.outcome") !== "error" && status !== "error") return undefined;
  return asText(attributes.get("openclaw.error")) ?? asText(statusMessage) ?? "the host reported an error";
}

/** No finish reason is exported. A completed run whose last step is a model call with output has answered. */
function noteAnswer({ span, children }: Node): void {
  const last = children.findLast(({ step }) => step)?.step;
  if (span.attributes.get("openclaw.outcome") === "completed" && last?.role === "model" && last.outputTokens) {
    last.finishReason ??= "stop";
  }
}

/** A usage span sums the model calls of a whole message, so it counts only where none of them has tokens. */
function noteUsage(usage: Node, attempts: NodeOf<"agent">[]): void {
  const step = attempts.at(-1)?.step;
  if (!step || usage.span.attributes.has("openclaw.plugin")) return;
  step.name ??= asText(usage.span.attributes.get("openclaw.agent"));
  const models = attempts.flatMap(({ children }) => children.filter(hasRole("model")));
  if (models.some((call) => call.step.inputTokens !== undefined || call.step.outputTokens !== undefined)) return;
  const { inputTokens, outputTokens } = readModel(usage.span);
  Object.assign(step, { inputTokens, outputTokens });
}

export function arrangeRuns(nodes: Node[]): void {
  const runs = nodes.filter(hasRole("agent"));
  const turns = Map.groupBy(runs, (run) => messageOf(run) ?? harnessOf(run) ?? run);
  const usages = new Map(
    nodes.flatMap((node) => {
      const owner = named(node, "model.usage")?.parent;
      return owner ? [[named(owner.parent, "message.processed") ?? owner, node] as const] : [];
    }),
  );
  for (const [top, attempts] of turns) {
    for (const run of attempts) {
      run.step.attemptOf = top.span.spanId;
      run.step.relatedError = errorOn(harnessOf(run)) ?? errorOn(messageOf(run));
      noteAnswer(run);
    }
    const usage = usages.get(top);
    if (usage) noteUsage(usage, attempts);
  }
}
