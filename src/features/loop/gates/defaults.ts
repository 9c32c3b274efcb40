import { costGate, latencyGate } from "./allowances.ts";
import type { Gate } from "./gate.ts";
import { heldOutGate } from "./held-out.ts";
import { judgeDriftGate } from "./judge-drift.ts";
import { redTeamGate } from "./red-team.ts";
import { regressionGate } from "./regression.ts";
import { rewardHackingGate } from "./reward-hacking.ts";
import { toolOutcomesGate } from "./tool-outcomes.ts";

/** All eight. Any given here takes the place of the default with its name, or is added. */
export function defaultGates(...own: Gate[]): Gate[] {
  const gates = [
    heldOutGate(),
    regressionGate(),
    toolOutcomesGate(),
    costGate(),
    latencyGate(),
    redTeamGate(),
    rewardHackingGate(),
    judgeDriftGate(),
    ...own,
  ];
  return [...new Map(gates.map((gate) => [gate.name, gate])).values()];
}
