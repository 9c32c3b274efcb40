// The work that a thread can be given. It needs nothing but its input.
import type { Judging } from "../../analysis/derive.ts";
import { type Derived, deriveTrace, type Extent, placeholderFor } from "../../analysis/derived.ts";
import { pageOfTurn, type TurnPage } from "../../analysis/turn-page.ts";
import type { StepQuery, Trajectory } from "../../api/turns.ts";
import { type Packed, unpack } from "../../storage/packed.ts";
import { type Sought, turnIn } from "./last-turn.ts";

type Calls = "model_calls" | "tool_calls" | "sub_agents";

const TASKS = {
  steps(packed: Packed, sought: Sought, query: StepQuery): TurnPage | undefined {
    const turn = turnIn(packed, sought);
    return turn && pageOfTurn(turn, query);
  },

  /** Its calls come as a JSON object's bytes, which cost the event loop nothing to take or to send. */
  turn(packed: Packed, sought: Sought): { head: Omit<Trajectory, Calls>; calls: Uint8Array } | undefined {
    const turn = turnIn(packed, sought);
    if (!turn) return undefined;
    const { model_calls, tool_calls, sub_agents, ...head } = turn;
    return { head, calls: new TextEncoder().encode(JSON.stringify({ model_calls, tool_calls, sub_agents })) };
  },

  derive: (packed: Packed, judging: Judging, extent: Extent): Map<string, Derived> =>
    new Map(unpack(packed).map(([traceId, deliveries]) => [traceId, deriveTrace(deliveries, judging, extent)])),

  placeholder: (packed: Packed, fault: unknown): Derived =>
    placeholderFor(
      [...unpack(packed)].flatMap(([, deliveries]) => deliveries),
      fault,
    ),
};

type Tasks = typeof TASKS;
export type TaskName = keyof Tasks;
export type Task<Name extends TaskName = TaskName> = [Name, ...Parameters<Tasks[Name]>];
export type Output<Name extends TaskName> = ReturnType<Tasks[Name]>;

export const perform = <Name extends TaskName>([name, ...input]: Task<Name>): Output<Name> =>
  Reflect.apply(TASKS[name], undefined, input);
