import type { FeedbackDetails, Spanwheel, ToolDetails, TurnDetails } from "../sdk/index.ts";
import type { Dice } from "./dice.ts";

export const SCRIPTED_MODEL = { provider: "demo", model: "scripted-model" };

/** What a scripted agent acts with. The SDK judges each result, as it would a real tool's. */
export class Stage {
  /** What happens in the world, however many steps the agent takes. */
  readonly dice: Dice;
  readonly #noise: Dice;
  readonly #modelFailureRate: number;
  readonly #sdk: Spanwheel;
  readonly #wait: (milliseconds: number) => Promise<void>;

  constructor(sdk: Spanwheel, dice: Dice, wait: (milliseconds: number) => Promise<void>, modelFailureRate = 0.012) {
    this.#noise = dice.split();
    this.#modelFailureRate = modelFailureRate;
    this.#sdk = sdk;
    this.dice = dice;
    this.#wait = wait;
  }

  /** A turn that fails is recorded as such, and the show goes on. */
  turn(details: TurnDetails, run: () => Promise<string | undefined>): Promise<string | undefined> {
    return this.#sdk.turn(details, run).catch(() => undefined);
  }

  async feedback(details: FeedbackDetails): Promise<void> {
    await this.#sdk.feedback(details);
    // Or on the simulated clock the next turn would start at the same instant, and be the one that is meant.
    await this.#wait(1);
  }

  /** A model call that says `text`, or without it only asks for a tool. */
  think(text?: string): Promise<string | undefined> {
    return this.#sdk.model(SCRIPTED_MODEL, async (call) => {
      await this.#wait(this.#noise.around(text ? 500 + text.length * 4 : 450));
      if (this.#noise.chance(this.#modelFailureRate))
        throw Object.assign(new Error("429 Too many requests"), { status: 429 });
      const outputTokens = this.#noise.between(25, 60) + Math.ceil((text?.length ?? 0) / 4);
      call.reply({ text, inputTokens: this.#noise.between(520, 980), outputTokens });
      return text;
    });
  }

  /** A tool that takes about `milliseconds`, then returns `result`, or throws it if it is an error. */
  tool(details: ToolDetails, milliseconds: number, result: unknown): Promise<void> {
    const run = async (): Promise<unknown> => {
      await this.#wait(this.#noise.around(milliseconds));
      if (result instanceof Error) throw result;
      return result;
    };
    // An agent hands a tool's error back to its model.
    return this.#sdk.tool(details, run).then(
      () => {},
      () => {},
    );
  }
}
