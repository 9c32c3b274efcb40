import type { Span } from "../otlp/span.ts";
import type { Message } from "./content/messages.ts";
import { readSpan } from "./dialects/index.ts";
import { fillIn, mergeDuplicateCalls } from "./duplicate-calls.ts";
import { CALL_DETAILS, promptsOf } from "./log-records.ts";
import { joinMessageRecords } from "./message-records.ts";
import { keepRealAgents } from "./real-agents.ts";
import { type Dialect, type Node, subtree, subtrees } from "./steps.ts";

/** Spans that are their own ancestors have no top; the loop is cut at the first span found to be on it. */
function cutLoop(start: Node): Node {
  const seen = new Set<Node>();
  let node = start;
  while (node.parent && !seen.has(node)) {
    seen.add(node);
    node = node.parent;
  }
  node.parent?.children.splice(node.parent.children.indexOf(node), 1);
  node.parent = undefined;
  return node;
}

function link(nodes: Node[]): Node[] {
  const byId = new Map(nodes.map((node) => [node.span.spanId, node]));
  const prompts = promptsOf(nodes);
  const tops: Node[] = [];
  for (const node of nodes) {
    node.parent = prompts.get(node) ?? byId.get(node.span.parentSpanId ?? "");
    (node.parent?.children ?? tops).push(node);
  }
  const belowTops = subtrees(tops);
  if (belowTops.length === nodes.length) return tops;
  const reached = new Set(belowTops);
  for (const node of nodes) {
    if (reached.has(node)) continue;
    const top = cutLoop(node);
    tops.push(top);
    for (const below of subtree(top)) reached.add(below);
  }
  return tops;
}

function once<T>(read: () => T): () => T {
  let held: { value: T } | undefined;
  return () => {
    held ??= { value: read() };
    return held.value;
  };
}

/** Each model call repeats the history, so keeping them all would take the square of its length. */
const HISTORIES_KEPT = 3;

type ReadMessages = () => Message[] | undefined;

function keepingLatest(): (read: ReadMessages) => ReadMessages {
  const kept = new Map<ReadMessages, Message[] | undefined>();
  return (read) => () => {
    if (!kept.has(read)) kept.set(read, read());
    if (kept.size > HISTORIES_KEPT) kept.delete(kept.keys().next().value as ReadMessages);
    return kept.get(read);
  };
}

/** The top nodes of a trace's distinct, ordered spans: roots, and spans whose parent has not arrived. */
export function buildSpanTree(spans: Span[]): Node[] {
  const dialects = new Set<Dialect>();
  const nodes = spans.map((span): Node => {
    const { dialect, meaning } = readSpan(span) ?? {};
    if (dialect) dialects.add(dialect);
    const [step, other] = meaning?.role === "other" ? [undefined, meaning] : [meaning, undefined];
    return { span, step, other, dialect: dialect?.name, parent: undefined, children: [] };
  });
  const linked = link(nodes);
  joinMessageRecords(nodes);
  // A record of a call's details is that call, unless it was written in the call's own span.
  for (const node of nodes)
    if (node.span.name === CALL_DETAILS && node.parent?.step?.role === "model") fillIn(node.parent, node);
  for (const { name, arrange } of dialects) arrange?.(nodes.filter(({ dialect }) => dialect === name));

  // A dialect may have put one top below another.
  const tops = linked.filter(({ parent }) => !parent);
  const parentsFirst = subtrees(tops);
  keepRealAgents(parentsFirst);
  mergeDuplicateCalls(parentsFirst);
  const whileRecent = keepingLatest();
  for (const { step } of nodes) {
    if (step?.role !== "model") continue;
    step.inputMessages = whileRecent(step.inputMessages);
    step.outputMessages = once(step.outputMessages);
  }
  return tops;
}
