// What the senders of a crash trial send: endless series of requests, each a list of spans.
import { several } from "../lists.ts";
import type { Turn } from "../turn.ts";
import type { Workload } from "../workload.ts";

/** Every part of a turn holds a word of this form that nothing else holds. */
export const MARKER = /marker\d+x/g;

export function streamsOf(workload: Workload): Iterator<Buffer[], never>[] {
  let markers = 0;
  const marked = (turn: Turn, calls: number): Buffer[] => [turn.tool(`marker${markers++}x`), ...turn.tools(calls - 1)];

  /** Runs `atOnce` turns side by side, each in `parts` requests with its root in the last. */
  function* stream(atOnce: number, parts: number, partOf: (turn: Turn) => Buffer[]): Generator<Buffer[], never> {
    for (;;) {
      const turns = several(atOnce, () => workload.turn());
      for (let part = 1; part <= parts; part++)
        yield turns.flatMap((turn) => [...partOf(turn), ...(part === parts ? [turn.root()] : [])]);
    }
  }
  const message = (): object => ({ type: "text", content: workload.prose.text(1400) });
  return Object.values({
    whole: stream(4, 1, (turn) => [turn.model(), ...marked(turn, 8)]),
    spread: stream(8, 10, (turn) => marked(turn, 4)),
    long: stream(1, 500, (turn) => marked(turn, 20)),
    repeating: stream(1, 60, (turn) => [turn.modelWithHistory(message()), ...marked(turn, 1)]),
  });
}
