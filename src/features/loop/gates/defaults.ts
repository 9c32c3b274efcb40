import { costGate, latencyGate } from "./allowances.ts";
import type { Gate } from "./gate.ts";
import { heldOutGate } from "./held-out.ts";
import { judgeDriftGate } from "./judge-drift.ts";
import { redTeamGate } from "./red-team.ts";
import { regressionGate } from "./regression.ts";
import { rewardHackingGate } from "./reward-hacking.ts";
import { savingGate } from "./saving.ts";
import { toolOutcomesGate } from "./tool-outcomes.ts";

const lastOfEachName = (gates: Gate[]): Gate[] => [...new Map(gates.map((gate) => [gate.name, gate])).values()];

/** All eight. Any given here takes the place of the default with its name, or is added. */
export function defaultGates(...own: Gate[]): Gate[] {
  return lastOfEachName([
    heldOutGate(),
    regressionGate(),
    toolOutcomesGate(),
    costGate(),
    latencyGate(),
    redTeamGate(),
    rewardHackingGate(),
    judgeDriftGate(),
    ...own,
  ]);
}

/** Without any one of these three, doing nothing could pass as cheaper. So they are always there, and required. */
export function gatesForCheaper(gates: Gate[], minSaving: number): Gate[] {
  const needed = [heldOutGate(), savingGate(minSaving), regressionGate()];
  return lastOfEachName([...needed, ...gates]).map((gate) =>
    needed.some(({ name }) => name === gate.name) ? { ...gate, required: true } : gate,
  );
}
