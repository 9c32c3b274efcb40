import type { TurnSummary } from "../../../analysis/summary.ts";
import type { RunMarks } from "../../../api/datasets.ts";
import { trajectoryId } from "../../../model/turn-id.ts";
import type { TurnIndex } from "../../../storage/span-store.ts";
import { rootIdOf } from "./build-spans.ts";

const UUID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/i;
/** How far two records of one run may differ on its start or end. */
const SLACK_MS = 2000;
const PAGE = { limit: 200 };

const wasImported = ({ id, trace_id }: TurnSummary): boolean => id === trajectoryId(trace_id, rootIdOf(trace_id));

/** `stored` began at about the time of the run. */
function isSameRun(stored: TurnSummary, { run_id, conversation_id, start, end }: RunMarks): boolean {
  if (run_id && stored.run_id) return run_id === stored.run_id;
  if (wasImported(stored)) return false;
  const storedStart = Date.parse(stored.started_at);
  if (stored.conversation_id) return stored.conversation_id === conversation_id && storedStart >= start;
  // OpenClaw's own exporter names neither the run nor the conversation.
  return stored.dialect === "diagnostics-otel" && Math.abs(storedStart + stored.duration_ms - end) <= SLACK_MS;
}

/** Whether the store has the turn, or the turn that it is part of, from another source. */
export async function isRecorded(turns: TurnIndex, traceId: string | undefined, lineage: RunMarks[]): Promise<boolean> {
  const isOther = ({ trace_id }: TurnSummary): boolean => trace_id !== traceId;
  for (const marks of lineage) {
    // A caller may choose a run's id, and an id such as "1" is known again only together with its time.
    const named =
      marks.run_id && UUID.test(marks.run_id) ? await turns.list({ run_id: marks.run_id }, PAGE) : undefined;
    if (named?.items.some(isOther)) return true;
    const { items } = await turns.list({ from: new Date(marks.start - SLACK_MS), to: new Date(marks.end + 1) }, PAGE);
    if (items.some((stored) => isOther(stored) && isSameRun(stored, marks))) return true;
  }
  return false;
}
