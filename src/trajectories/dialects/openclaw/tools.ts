import { asInteger, asText } from "../../../domain/json.ts";
import { failed, unknown } from "../../../domain/outcome.ts";
import type { Span } from "../../../otlp/span.ts";
import { isCalledInside } from "../../../recording/openclaw/tool-search.ts";
import { endsWithin, withOpenSpans } from "../../overlap.ts";
import { dismiss, hasRole, type Node, type NodeOf } from "../../tree.ts";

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
  for (const [wrapper, isExplained] of hasFailedTarget) if (!hasError(wrapper) || isExplained) dismiss(wrapper);
}

function joinProcess({ span, step }: Tool, process: Span): void {
  const { attributes } = process;
  if (!endsWithin(process, span)) {
    if (span.status !== "error") step.flagged ??= unknown("still_running");
    return;
  }
  step.exitCode = asInteger(attributes.get("openclaw.exec.exit_code"));
  if (attributes.get("openclaw.outcome") !== "failed") return;
  step.flagged ??= failed(attributes.get("openclaw.exec.timed_out") === true ? "timed_out" : "error_flag");
  step.error ??= asText(attributes.get("openclaw.failureKind"));
}

/** An exec span is not its tool span's child. They are joined where one call alone was running and began one process. */
function joinProcesses(tools: Tool[], processes: Span[]): void {
  const stretches: { calls: Tool[]; startNs: bigint; endNs: bigint; processes: Span[] }[] = [];
  for (const tool of tools) {
    const { startNs, endNs } = tool.span;
    const last = stretches.at(-1);
    if (last && startNs < last.endNs) {
      last.calls.push(tool);
      if (endNs > last.endNs) last.endNs = endNs;
    } else stretches.push({ calls: [tool], startNs, endNs, processes: [] });
  }
  let index = 0;
  for (const process of processes) {
    while ((stretches[index]?.endNs ?? process.startNs) < process.startNs) index++;
    const stretch = stretches[index];
    if (stretch && stretch.startNs <= process.startNs) stretch.processes.push(process);
  }
  for (const { calls, processes: begun } of stretches) {
    if (calls[0] && begun[0] && calls.length + begun.length === 2) joinProcess(calls[0], begun[0]);
  }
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
}
