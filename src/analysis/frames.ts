import { errorMessageOf, hasFailed } from "./signals.ts";
import type { AgentStep } from "./step.ts";
import { dismiss, type Node, withStepAbove } from "./tree.ts";

function withCallsBelow(nodes: Node[]): Set<Node> {
  const holders = new Set<Node>();
  for (const node of nodes.toReversed()) {
    const isCall = node.step !== undefined && node.step.role !== "agent";
    if (node.parent && (isCall || holders.has(node))) holders.add(node.parent);
  }
  return holders;
}

function isAgent(frame: AgentStep["frame"], above: Node | undefined, didWork: boolean): boolean {
  if (above && above.step?.role !== "tool") return false;
  return frame === "run" || (didWork && (frame === "chain" || above !== undefined));
}

/** Keeps the frames that are agents, and folds the others into the agent around them. `nodes` come parents first. */
export function foldFrames(nodes: Node[]): void {
  if (!nodes.some(({ step }) => step?.role === "agent" && step.frame)) return;
  const holders = withCallsBelow(nodes);
  for (const [node, above] of withStepAbove(nodes)) {
    const { span, step } = node;
    if (step?.role !== "agent" || !step.frame) continue;
    const isFailure = hasFailed(node);
    if (isAgent(step.frame, above, holders.has(node) || isFailure)) continue;
    dismiss(node);
    if (above?.step?.role !== "agent") continue;
    if (step.frame === "run") above.step.name ??= step.name;
    if (isFailure) above.step.relatedError ??= errorMessageOf(span, step) ?? "a step failed";
  }
}
