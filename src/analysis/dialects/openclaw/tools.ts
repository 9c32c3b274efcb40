import { isCalledInside } from "../../../model/openclaw/tool-search.ts";
import { unknown } from "../../../model/outcome.ts";
import { endsWithin, withOpenSpans } from "../../overlap.ts";
import { dropStep, hasRole, type Node, type NodeOf } from "../../steps.ts";
import { joinProcesses } from "./processes.ts";
import { completeRounds } from "./rounds.ts";

type Tool = NodeOf<"tool">;

const isWrapper = ({ step }: Tool): boolean => step.name === "tool_call" || step.name === "tool_search_code";
const hasError = ({ span }: Node): boolean => span.status === "error";

/** Without call ids, as in the old plugin, only time shows that one call ran inside another. */
function wraps(outer: Tool, inner: Tool): boolean {
  if (!isWrapper(outer) || isWrapper(inner)) return false;
  if (inner.step.callId !== undefined) return isCalledInside(inner.step.callId, outer.step.callId);
  return outer.parent === inner.parent && endsWithin(inner.span, outer.span);
}

/** Tool Search reports a call as a wrapper and its target. The wrapper counts only for a failure of its own. */
function dismissWrappers(tools: Tool[]): void {
  const hasFailedTarget = new Map<Tool, boolean>();
  const link = (wrapper: Tool, target: Tool): void => {
    target.step.wrapperCallId = wrapper.step.callId;
    hasFailedTarget.set(wrapper, hasFailedTarget.get(wrapper) || hasError(target));
  };
  for (const [tool, open] of withOpenSpans(tools)) {
    const around = open.filter((other) => wraps(other, tool));
    const wrapper = around.find((other) => !hasFailedTarget.has(other)) ?? around[0];
    if (wrapper) link(wrapper, tool);
    // Starting in the same millisecond, the target sorts first.
    const early = open.findLast((other) => other.span.startNs === tool.span.startNs && wraps(tool, other));
    if (early) link(tool, early);
  }
  for (const [wrapper, isExplained] of hasFailedTarget) if (!hasError(wrapper) || isExplained) dropStep(wrapper);
}

/** A call that is open when the gateway stops is closed together with its run, as if it had returned. */
function markCutOff(tool: Tool): void {
  const run = tool.parent;
  if (run?.step?.flagged?.evidence !== "cut_off" || hasError(tool)) return;
  if (endsWithin(run.span, tool.span)) tool.step.flagged ??= unknown("cut_off");
}

export function arrangeTools(nodes: Node[]): void {
  const tools = nodes.filter(hasRole("tool"));
  for (const tool of tools) markCutOff(tool);
  joinProcesses(
    tools.filter(({ step }) => step.name === "exec"),
    nodes.map(({ span }) => span).filter(({ name }) => name === "openclaw.exec"),
  );
  dismissWrappers(tools);
  nodes.filter(hasRole("agent")).forEach(completeRounds);
}
