// An exec span holds the exit code, and is neither its tool span's child nor names it. They are joined by time.

import { asInteger, asText } from "../../../lib/json.ts";
import { shellCommand } from "../../../model/openclaw/code-mode.ts";
import { failed, unknown } from "../../../model/outcome.ts";
import type { Span } from "../../../otlp/span.ts";
import { endsWithin } from "../../overlap.ts";
import type { NodeOf } from "../../steps.ts";

type Tool = NodeOf<"tool">;

/** Calls that overlap, and the processes that began meanwhile. */
interface Stretch {
  calls: Tool[];
  startNs: bigint;
  endNs: bigint;
  processes: Span[];
}

/** Bounds the work, which is square in the calls of a stretch. */
const MAX_PARALLEL = 128;

const field = ({ attributes }: Span, name: string): unknown => attributes.get(`openclaw.${name}`);
const endingOf = (process: Span): string =>
  ["outcome", "exec.exit_code", "exec.timed_out"].map((name) => field(process, name)).join();

function takeEnding({ step }: Tool, process: Span): void {
  step.exitCode = asInteger(field(process, "exec.exit_code"));
  if (field(process, "outcome") !== "failed") return;
  step.flagged ??= failed(field(process, "exec.timed_out") === true ? "timed_out" : "error_flag");
  step.error ??= asText(field(process, "failureKind"));
}

function couldBegin({ span }: Tool, process: Span): boolean {
  return span.startNs <= process.startNs && process.startNs <= span.endNs;
}

/** Those of a command as long as the call's, where the export tells both lengths and there is any. */
function ofSameLength({ step }: Tool, processes: Span[]): Span[] {
  const length = shellCommand(step.name, step.arguments)?.length;
  const alike = processes.filter((process) => length && asInteger(field(process, "exec.command_length")) === length);
  return alike.length > 0 ? alike : processes;
}

/** A call ends just after its process, so the first to end has the fewest to choose from. */
function joinStretch({ calls, processes }: Stretch): void {
  if (calls.length !== processes.length || calls.length > MAX_PARALLEL) return;
  const free = new Set(processes);
  for (const call of calls.toSorted((a, b) => Number(a.span.endNs - b.span.endNs))) {
    const begun = ofSameLength(
      call,
      [...free].filter((process) => couldBegin(call, process)),
    );
    const [first, ...others] = begun.filter((process) => endsWithin(process, call.span));
    if (!first) {
      if (begun.length > 0 && call.span.status !== "error") call.step.flagged ??= unknown("still_running");
      if (begun[0] && begun.length === 1) free.delete(begun[0]);
    } else if (others.every((other) => endingOf(other) === endingOf(first))) {
      free.delete(first);
      takeEnding(call, first);
    }
  }
}

/** Both lists are in start order. A call stays as it is where processes that ended differently could be its own. */
export function joinProcesses(tools: Tool[], processes: Span[]): void {
  const stretches: Stretch[] = [];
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
  stretches.forEach(joinStretch);
}
