import type { Message } from "../../../../analysis/content/messages.ts";
import { MAX_HISTORY_LENGTH } from "../../../../analysis/history.ts";
import { asDisplayText, truncate } from "../../../../lib/text.ts";
import { isPrompt, messageJson } from "./said.ts";

const MAX_TEXT_LENGTH = 20_000;

function shortened(value: unknown): unknown {
  const text = asDisplayText(value ?? "");
  return text.length > MAX_TEXT_LENGTH ? truncate(text, MAX_TEXT_LENGTH) : value;
}

/** The newest turns of a conversation, as much as a task takes. All of a long session would grow with its square. */
export class History {
  readonly #turns: string[][] = [];
  #length = 0;

  add(messages: Message[]): void {
    for (const message of messages) {
      if (this.#turns.length === 0 || isPrompt(message)) this.#turns.push([]);
      const json = messageJson(message, shortened);
      this.#turns.at(-1)?.push(json);
      this.#length += json.length;
    }
    while (this.#length > MAX_HISTORY_LENGTH) for (const json of this.#turns.shift() ?? []) this.#length -= json.length;
  }

  copy(): History {
    const copy = new History();
    copy.#turns.push(...this.#turns.map((turn) => [...turn]));
    copy.#length = this.#length;
    return copy;
  }

  /** The JSON of what a model is sent with these messages. */
  followedBy(messages: Message[]): string {
    return `[${[...this.#turns.flat(), ...messages.map((message) => messageJson(message))].join(",")}]`;
  }
}
