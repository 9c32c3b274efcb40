// The work that a thread can be given. It needs nothing but its input.
import { type Derived, deriveTrace, type Extent, type Judging, placeholderFor } from "../../analysis/derived.ts";
import { type Packed, unpack } from "../../storage/packed.ts";

const TASKS = {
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
