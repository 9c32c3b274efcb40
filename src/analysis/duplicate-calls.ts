// One call that two instrumentations reported, such as a framework's and its model client's, counts once.

import { byStart } from "../otlp/span.ts";
import { endsWithin, withOpenSpans } from "./overlap.ts";
import { hasFailed } from "./span-outcome.ts";
import type { Step } from "./steps.ts";
import { dropStep, type ModelStep, type Node, type ToolStep, withStepAbove } from "./steps.ts";

type Call = Node<ModelStep | ToolStep>;

/** Bounds the work for a chain of thousands of nested model spans. */
const MAX_DUPLICATES = 8;

const isCall = (node: Node): node is Call => node.step?.role === "model" || node.step?.role === "tool";
const agree = (a: unknown, b: unknown): boolean => a === undefined || b === undefined || a === b;
const share = (a: unknown, b: unknown): boolean => a !== undefined && a === b;

/** `isNested` says that `inner` lies directly below `outer`; otherwise only their times and facts can tell. */
function areDuplicates(outer: Call, inner: Call, isNested: boolean): boolean {
  const [a, b] = [outer.step, inner.step];
  const hasTwoSources = outer.span.scope.name !== inner.span.scope.name;
  if (a.role === "tool" && b.role === "tool") {
    // A framework puts the server's name in front of an MCP tool's.
    if (b.isTransport && a.name.endsWith(b.name) && agree(a.callId, b.callId)) return isNested || hasTwoSources;
    if (a.name !== b.name && !a.isUnnamed) return false;
    return share(a.callId, b.callId) ? isNested || hasTwoSources : isNested && hasTwoSources;
  }
  if (a.role !== "model" || b.role !== "model") return false;
  // The outer call got its answer from another try.
  if (hasFailed(inner) && !hasFailed(outer)) return false;
  const sharesTokens = share(a.inputTokens, b.inputTokens) && share(a.outputTokens, b.outputTokens);
  const lacksTokens = a.inputTokens === undefined || b.inputTokens === undefined;
  if (isNested) return hasTwoSources || sharesTokens || lacksTokens || share(a.responseId, b.responseId);
  if (!hasTwoSources || !agree(a.responseId, b.responseId)) return false;
  return sharesTokens || (agree(a.inputTokens, b.inputTokens) && agree(a.model, b.model));
}

/** The inner span is nearer the work, unless it is only the transport. One that alone saw a failure stands. */
function keepsOuter(outer: Call, inner: Call): boolean {
  if (hasFailed(outer) !== hasFailed(inner)) return hasFailed(outer);
  return inner.step.role === "tool" && inner.step.isTransport === true;
}

/** Gives `kept` what it lacks from another account of the same step, which then no longer counts. */
export function fillIn(kept: Node, other: Node): void {
  const [own, spare] = [kept.step, other.step];
  dropStep(other);
  if (!own || !spare) return;
  const stated = Object.entries(own).filter(([, value]) => value !== undefined);
  const step: Step = { ...spare, ...Object.fromEntries(stated), okMeansReturned: own.okMeansReturned };
  if (step.role !== "tool" && own.role !== "tool" && spare.role !== "tool") {
    step.inputMessages = () => own.inputMessages() ?? spare.inputMessages();
    step.outputMessages = () => own.outputMessages() ?? spare.outputMessages();
    step.systemPrompt = () => own.systemPrompt?.() ?? spare.systemPrompt?.();
    step.toolDefinitions = () => own.toolDefinitions?.() ?? spare.toolDefinitions?.();
    step.hasDroppedAnswer ||= spare.hasDroppedAnswer;
  }
  kept.step = step;
  kept.duplicates = [...(kept.duplicates ?? []), other, ...(other.duplicates ?? [])].slice(0, MAX_DUPLICATES);
}

/** Returns the span that stands for both. The other fills what it lacks. */
function merge(outer: Call, inner: Call): Call {
  const [kept, other] = keepsOuter(outer, inner) ? [outer, inner] : [inner, outer];
  const [own, spare] = [kept.step, other.step];
  fillIn(kept, other);
  if (kept.step.role === "model" && own.role === "model") kept.step.latestInput = own.latestInput;
  // The model knows the tool by the framework's name for it.
  if (kept.step.role === "tool" && own.role === "tool" && spare.role === "tool" && own.isTransport && kept === inner) {
    kept.step.name = spare.name;
  }
  return kept;
}

/** Where a client retried inside one outer span, each try is a call, and the outer stands for the last. */
function mergeNested(nodes: Node[]): void {
  const lastDuplicate = new Map<Call, Call>();
  for (const [node, above] of withStepAbove(nodes)) {
    if (above && isCall(above) && isCall(node) && areDuplicates(above, node, true)) lastDuplicate.set(above, node);
  }
  const standsFor = new Map<Call, Call>();
  for (const [outer, inner] of lastDuplicate) standsFor.set(inner, merge(standsFor.get(outer) ?? outer, inner));
}

/** Each source reports a call once, so a call takes at most one duplicate from each. */
function mergeSiblings(calls: Call[]): void {
  const sources = new Map<Node, string[]>();
  const sourcesOf = (call: Call): string[] => sources.get(call) ?? [call.span.scope.name];
  for (const [call, open] of withOpenSpans(calls.sort((a, b) => byStart(a.span, b.span)))) {
    const source = call.span.scope.name;
    const duplicate = open.find((other) => {
      const isInside = endsWithin(call.span, other.span) || other.span.startNs === call.span.startNs;
      return isInside && isCall(other) && !sourcesOf(other).includes(source) && areDuplicates(other, call, false);
    });
    if (duplicate) sources.set(merge(duplicate, call), [...sourcesOf(duplicate), source]);
  }
}

/** `nodes` come parents first. */
export function mergeDuplicateCalls(nodes: Node[]): void {
  mergeNested(nodes);
  if (nodes.every(({ span }) => span.scope.name === nodes[0]?.span.scope.name)) return;
  for (const siblings of Map.groupBy(withStepAbove(nodes), ([, above]) => above).values()) {
    mergeSiblings(siblings.map(([node]) => node).filter(isCall));
  }
}
