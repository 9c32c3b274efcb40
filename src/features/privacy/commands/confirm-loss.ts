import { ask } from "../../../lib/terminal/ask.ts";

export interface LossOptions {
  dryRun?: boolean;
  yes?: boolean;
}

export async function confirmLoss(loss: string): Promise<void> {
  console.error(loss);
  const answer = await ask('This cannot be undone. Type "yes" to go on: ', "--yes");
  if (answer.trim().toLowerCase() !== "yes") throw new Error("nothing was changed");
}
