// What an agent's questions have cost and found. A call is entered before it is made, so no crash or replica loses one.
import type { Question, QuestionSettings, Spent, Tally } from "../../api/questions.ts";
import { HOUR, isoOf } from "../../lib/time.ts";
import { hashOf } from "../../model/hash.ts";
import type { Engine } from "../../storage/engine.ts";
import { settingsStore } from "../../storage/settings.ts";
import { changeSetting } from "../setting-change.ts";

export interface Ledger {
  spent: Spent;
  /** By `wordingOf`. */
  tallies: Record<string, Tally>;
  /** In a row. */
  failures: number;
  paused_until: number;
  /** The estimate of the last call for which the day had too little left. */
  refused_usd: number;
}

export interface Reservation {
  day: string;
  /** Null without a price. */
  usd: number | null;
}

export interface Ending {
  /** Null where the reservation must stand for it. */
  usd: number | null;
  /** Undefined if the call failed, or its reply was of no use. */
  answers?: [Question, boolean][];
}

export interface LedgerStore {
  read(agent: string): Promise<Ledger>;
  /** Undefined if the budget or a pause forbids the call. */
  reserve(agent: string, settings: QuestionSettings, usd: number | null): Promise<Reservation | undefined>;
  settle(agent: string, reservation: Reservation, ending: Ending): Promise<void>;
  /** Drops the tallies of all other questions, and ends a pause. */
  keepOnly(agent: string, questions: Question[]): Promise<void>;
}

const FIRST_PAUSE_MS = 30_000;
const MAX_PAUSE_MS = 4 * HOUR;

export const wordingOf = ({ name, text }: Question): string => hashOf([name, text]).slice(0, 16);
const settingOf = (agent: string): string => `questions.ledger:${agent}`;

function today(ledger: Ledger | undefined): Ledger {
  const day = isoOf(Date.now()).slice(0, 10);
  // A replica whose clock is behind must not bring yesterday back.
  if (ledger && ledger.spent.day >= day) return ledger;
  const spent = { day, calls: 0, cost_usd: 0, unpriced_calls: 0 };
  return { tallies: {}, failures: 0, paused_until: 0, ...ledger, spent, refused_usd: 0 };
}

/** Why a call that costs this much may not be made now. */
export function obstacleIn(ledger: Ledger, settings: QuestionSettings, usd = ledger.refused_usd): string | undefined {
  const { spent, failures, paused_until } = ledger;
  if (spent.calls >= settings.max_calls_per_day) return "Today's calls are used up.";
  if (spent.cost_usd + usd > (settings.max_cost_per_day ?? Infinity)) return "Too little is left of today's dollars.";
  if (paused_until <= Date.now()) return undefined;
  return `The judge gave no answer ${failures === 1 ? "once" : `${failures} times in a row`}, and is left alone until ${isoOf(paused_until)}. The service's log says why.`;
}

function settled(ledger: Ledger, reservation: Reservation, { usd, answers }: Ending): Ledger {
  const [spent, tallies] = [{ ...ledger.spent }, { ...ledger.tallies }];
  if (spent.day === reservation.day && usd !== null && reservation.usd !== null)
    spent.cost_usd += usd - reservation.usd;
  for (const [question, answer] of answers ?? []) {
    const { asked = 0, yes = 0 } = tallies[wordingOf(question)] ?? {};
    tallies[wordingOf(question)] = { asked: asked + 1, yes: yes + Number(answer) };
  }
  const pause = Math.min(MAX_PAUSE_MS, FIRST_PAUSE_MS * 2 ** ledger.failures);
  const health = answers ? { failures: 0 } : { failures: ledger.failures + 1, paused_until: Date.now() + pause };
  return { ...ledger, spent, tallies, ...health };
}

export function ledgerStore(engine: Engine): LedgerStore {
  async function change(agent: string, next: (ledger: Ledger) => Ledger): Promise<void> {
    await changeSetting(engine, settingOf(agent), (ledger?: Ledger) => ({ value: next(today(ledger)) }));
  }
  return {
    read: async (agent) => today(await settingsStore(engine).get<Ledger>(settingOf(agent))),
    async reserve(agent, settings, usd) {
      let reservation: Reservation | undefined;
      await change(agent, (ledger) => {
        if (obstacleIn(ledger, settings, usd ?? 0)) return { ...ledger, refused_usd: usd ?? 0 };
        const { day, calls, cost_usd, unpriced_calls } = ledger.spent;
        reservation = { day, usd };
        const spent = {
          day,
          calls: calls + 1,
          cost_usd: cost_usd + (usd ?? 0),
          unpriced_calls: unpriced_calls + Number(usd === null),
        };
        return { ...ledger, spent, refused_usd: 0 };
      });
      return reservation;
    },
    settle: (agent, reservation, ending) => change(agent, (ledger) => settled(ledger, reservation, ending)),
    keepOnly(agent, questions) {
      const kept = new Set(questions.map(wordingOf));
      return change(agent, (ledger) => {
        const tallies = Object.fromEntries(Object.entries(ledger.tallies).filter(([wording]) => kept.has(wording)));
        return { ...ledger, tallies, failures: 0, paused_until: 0, refused_usd: 0 };
      });
    },
  };
}
