import { asText } from "../lib/json.ts";
import { SPANWHEEL } from "../model/attributes.ts";
import { byStart, type Span } from "../otlp/span.ts";
import { hasRole, isAside, type Node, type NodeOf, subtree, subtrees } from "./steps.ts";

/** The spans of one turn. */
export interface Turn {
  /** The span that the turn is named after; for a provisional turn, the parent that has not arrived. */
  spanId: string;
  /** In start order. Several when the turn took several attempts or its root is missing. */
  tops: [Node, ...Node[]];
  /** Parents first. */
  nodes: Node[];
  hasRoot: boolean;
}

const SERVER = 2;
const CONSUMER = 5;

export const isHandler = ({ kind }: Span): boolean => kind === SERVER || kind === CONSUMER;
const isAgent = hasRole("agent");
const runIdOf = ({ span }: Node): string | undefined => asText(span.attributes.get(SPANWHEEL.runId));
/** A request handler's parent lives in the caller's process and may never be sent here. */
const isRoot = ({ span }: Node): boolean => span.parentSpanId === null || isHandler(span);
/** The span that a worker puts around one rollout, when that is no agent's own. */
const framesRollout = (node: Node): boolean =>
  !node.step && runIdOf(node) !== undefined && node.span.attributes.get(SPANWHEEL.kind) === "rollout";

function turnOf(group: Node[], hasRoot: boolean): Turn {
  const tops = group.sort((a, b) => byStart(a.span, b.span)) as Turn["tops"];
  const { spanId, parentSpanId } = tops[0].span;
  const nodes = subtrees(tops);
  return { spanId: hasRoot ? spanId : (parentSpanId ?? spanId), tops, nodes, hasRoot };
}

export function findTurns(trace: Node[]): Turn[] {
  const agents: NodeOf<"agent">[] = [];
  const roots: Node[] = [];
  const orphans: Node[] = [];
  for (const top of trace) {
    const outsideAgents = subtree(top, (node) => !isAgent(node) && node.other?.holds !== "judge");
    // A rollout is scored on one turn. A single agent stays that turn, as it is in production.
    if (framesRollout(top) && outsideAgents.filter((node) => node.step).length !== 1) {
      roots.push(top);
      continue;
    }
    const hasWork = outsideAgents.some((node) => node.step && !isAside(node));
    // A judge makes no turn, but a test harness may run the agent inside one.
    const outermost = (hasWork ? outsideAgents : subtree(top, (node) => !isAgent(node))).filter(isAgent);
    for (const agent of outermost) agents.push(agent);
    if (outermost.length === 0 && hasWork) (isRoot(top) ? roots : orphans).push(top);
  }
  // Agent spans that share a run id, or that their dialect says belong together, are attempts at one turn.
  const attempts = Map.groupBy(agents, (agent) => runIdOf(agent) ?? agent.step.attemptOf ?? agent);
  // Without their parents nothing but a run id can tell one turn's spans from another's.
  const runOfParent = new Map(orphans.filter(runIdOf).map((orphan) => [orphan.span.parentSpanId, runIdOf(orphan)]));
  const provisional = Map.groupBy(orphans, (orphan) => runOfParent.get(orphan.span.parentSpanId));
  return [
    ...[...attempts.values()].map((group) => turnOf(group, true)),
    ...roots.map((root) => turnOf([root], true)),
    ...[...provisional.values()].map((group) => turnOf(group, false)),
  ].sort((a, b) => byStart(a.tops[0].span, b.tops[0].span));
}
