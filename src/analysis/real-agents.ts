import { errorMessageOf, hasFailed } from "./span-outcome.ts";
import { type AgentStep, dropStep, type Node, withStepAbove } from "./steps.ts";

function withCallsBelow(nodes: Node[]): Set<Node> {
  const holders = new Set<Node>();
  for (const node of nodes.toReversed()) {
    const isCall = node.step !== undefined && node.step.role !== "agent";
    if (node.parent && (isCall || holders.has(node))) holders.add(node.parent);
  }
  return holders;
}

function isAgent(markedAs: AgentStep["markedAs"], above: Node | undefined, didWork: boolean): boolean {
  if (above && above.step?.role !== "tool") return false;
  return markedAs === "run" || (didWork && (markedAs === "chain" || above !== undefined));
}

/** Of the spans with `markedAs`, keeps those that are agents, and folds the others into the agent around them. `nodes` come parents first. */
export function keepRealAgents(nodes: Node[]): void {
  if (!nodes.some(({ step }) => step?.role === "agent" && step.markedAs)) return;
  const holders = withCallsBelow(nodes);
  for (const [node, above] of withStepAbove(nodes)) {
    const { span, step } = node;
    if (step?.role !== "agent" || !step.markedAs) continue;
    const isFailure = hasFailed(node);
    if (isAgent(step.markedAs, above, holders.has(node) || isFailure)) continue;
    dropStep(node);
    if (above?.step?.role !== "agent") continue;
    if (step.markedAs === "run") above.step.name ??= step.name;
    if (isFailure) above.step.relatedError ??= errorMessageOf(span, step) ?? "a step failed";
  }
}
