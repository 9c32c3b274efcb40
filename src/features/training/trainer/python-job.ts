// Has python/trainer write a model, with or without a round of training.
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Round, Training } from "../../../api/trainings.ts";
import { asObject, parseEmbedded } from "../../../lib/json.ts";
import { TRAINER, trainingPython } from "./environment.ts";
import { start } from "./programs.ts";

type Options = Training["options"];
type Loss = Round["losses"][number];

export interface Job extends Pick<Options, "base" | "server" | "max_length"> {
  out: string;
  training?: { examples: string; checkpoints: string; earlier?: string };
}

export type TrainerEvent =
  | { event: "model"; context: number; device: string }
  | { event: "examples"; left_out: number }
  | { event: "begin" | "step"; method: Loss["method"]; step: number; steps: number }
  | ({ event: "loss" } & Loss)
  | { event: "saving" }
  | { event: "error"; message: string };

/** Gives the model's context size. */
export async function runJob(
  job: Job & Partial<Pick<Options, "epochs" | "learning_rate" | "batch_size" | "seed">>,
  signal: AbortSignal,
  onEvent?: (event: TrainerEvent) => void,
): Promise<number> {
  const command = [await trainingPython(signal), join(TRAINER, "main.py"), JSON.stringify(job)];
  const trainer = start("the trainer", command, signal);
  let context = 0;
  try {
    for await (const line of createInterface(trainer.output)) {
      // A native library may write here too.
      const event = (asObject(parseEmbedded(line)) ?? {}) as TrainerEvent;
      if (event.event === "error") throw new Error(event.message);
      if (event.event === "model") context = event.context;
      onEvent?.(event);
    }
    await trainer.ended;
    return context;
  } finally {
    await trainer.stop();
  }
}
