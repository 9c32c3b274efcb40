import { DatabaseSync } from "node:sqlite";
import { setImmediate } from "node:timers/promises";
import { hashOf } from "../../../model/hash.ts";
import { normalised } from "../../tasks/index.ts";
import { completionOf } from "./chat.ts";
import type { Sample } from "./format.ts";

const SCHEMA = `
  create table turns (id text, question text, answer text, reward real, may_win integer, completion text, chosen text)`;

// An answer given many times counts once, with its lowest reward. The best then meets the worst, the second best the
// second worst, and so on, so that a common question cannot flood the file.
const PAIRS = `
  create table pairs as
  with answers as (select rowid as turn, question, min(reward) as reward, may_win from turns group by question, answer),
  ranked as (
    select *,
      row_number() over (partition by question order by reward desc, turn) as from_top,
      row_number() over (partition by question order by reward, turn desc) as from_bottom
    from answers
  )
  select better.turn as better, worse.turn as worse
  from ranked better join ranked worse on worse.question = better.question and worse.from_bottom = better.from_top
  where better.may_win and better.reward > worse.reward`;

/** Turns that may answer the same question. Any two can meet, so they wait in a temporary database and not in memory. */
export class PreferencePairs {
  /** SQLite keeps a database without a name on disk, and removes it however the process ends. */
  readonly #scratch = new DatabaseSync("");

  constructor() {
    this.#scratch.exec(SCHEMA);
  }

  /** `asChosen` is the turn's half of a row, if it is good enough to be preferred. */
  add(sample: Sample, asChosen: object | undefined): void {
    const { turn, history, input, reward } = sample;
    const before = history.map((earlier) => [earlier.input, earlier.output]);
    const question = hashOf([turn.agent, before, normalised(input)]);
    const completion = completionOf(sample);
    // What tools replied is not the model's doing, so it cannot be what is preferred.
    const answer = hashOf(completion.filter(({ role }) => role === "assistant"));
    const chosen = asChosen ? JSON.stringify(asChosen) : null;
    this.#scratch
      .prepare("insert into turns values (?, ?, ?, ?, ?, ?, ?)")
      .run(turn.id, question, answer, reward, Number(chosen !== null), JSON.stringify(completion), chosen);
  }

  async *pairs(): AsyncGenerator<object> {
    this.#scratch.exec(PAIRS);
    const found = this.#scratch.prepare(`
      select a.chosen, b.completion, b.id from pairs
      join turns a on a.rowid = pairs.better join turns b on b.rowid = pairs.worse`);
    for (const { chosen, completion, id } of found.iterate()) {
      await setImmediate();
      yield { ...JSON.parse(String(chosen)), rejected: JSON.parse(String(completion)), rejected_trajectory_id: id };
    }
  }

  /** Call this after `pairs`. */
  *unpaired(): Generator<string> {
    const left = this.#scratch.prepare(
      "select id from turns where rowid not in (select better from pairs union select worse from pairs)",
    );
    for (const { id } of left.iterate()) yield String(id);
  }

  [Symbol.dispose](): void {
    this.#scratch.close();
  }
}
