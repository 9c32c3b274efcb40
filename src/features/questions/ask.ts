// Asks each agent's judge the operators' questions about a sample of recent turns.
import type { Question, QuestionSettings } from "../../api/questions.ts";
import type { Job } from "../../lib/jobs.ts";
import type { Log } from "../../lib/log.ts";
import { messageOf } from "../../lib/text.ts";
import { hashOf, seedOf } from "../../model/hash.ts";
import { maskerFor } from "../../model/masks.ts";
import {
  addJudged,
  asJudged,
  judgeableTurns,
  MAX_JUDGED_AGE_MS,
  modelAt,
  pauseAfterAttempts,
  transcriptOf,
} from "../loop/index.ts";
import type { Ending } from "./ledger.ts";
import { answersIn, promptFor } from "./prompt.ts";
import { type PricedJudge, type QuestionStores, readQuestions, readyJudge } from "./settings.ts";

const BUSY_PAUSE_MS = 2000;
const IDLE_PAUSE_MS = 30_000;
const MAX_SCANNED = 1000;
const MAX_QUEUED = 200;
const CALLS_IN_STEP = 10;
const MAX_ATTEMPTS = 3;
/** Both err on the high side, since the estimate decides whether a call fits the day's dollars. */
const [BYTES_IN_TOKEN, TOKENS_IN_ANSWER] = [3, 200];

interface Asking {
  agent: string;
  settings: QuestionSettings;
  judge: PricedJudge;
  signal: AbortSignal;
}

/** The same turns on every replica and after every restart, and a higher rate only adds to them. */
const isSampled = (id: string, rate: number): boolean => seedOf(["questions", id]) / 2 ** 31 < rate;

/** The sampled turns that lack an answer, by the id of their job. A change of questions makes new jobs. */
async function openTurns(
  stores: QuestionStores,
  { agent, settings }: Asking,
): Promise<Map<string, { id: string; questions: Question[] }>> {
  const sample = await judgeableTurns(stores, agent, MAX_SCANNED, ({ id }) => isSampled(id, settings.sample_rate));
  const open = sample.flatMap(({ id, feedback }) => {
    const answered = new Set(feedback.flatMap(({ name, answer }) => (answer === undefined ? [] : name)));
    const questions = settings.items.filter(({ name }) => !answered.has(name));
    return questions.length > 0 ? [[hashOf([agent, id, settings.items]), { id, questions }] as const] : [];
  });
  return new Map(open.slice(0, MAX_QUEUED));
}

/** False if the budget or the project's quota forbids it. */
async function ask(stores: QuestionStores, asking: Asking, id: string, questions: Question[]): Promise<boolean> {
  const { agent, settings, judge, signal } = asking;
  if ((await stores.usage.reached(["model_tokens"])).length > 0) return false;
  const [{ task, run }, masked] = [await asJudged(stores, { id, agent }), await maskerFor(stores, agent)];
  const { messages, schema } = promptFor(questions, transcriptOf(masked(task), masked(run)));
  const estimate = judge.costOf({
    input_tokens: Math.ceil(Buffer.byteLength(JSON.stringify([messages, schema])) / BYTES_IN_TOKEN),
    output_tokens: TOKENS_IN_ANSWER * questions.length,
  });
  const reservation = await stores.questionLedger.reserve(agent, settings, estimate);
  if (!reservation) return false;
  const ending: Ending = { usd: null };
  try {
    const { text, usage } = await modelAt(judge.endpoint, stores.usage, { once: true }).complete(messages, {
      seed: seedOf(id),
      signal,
      schema,
    });
    ending.usd = judge.costOf(usage);
    const answers = answersIn(text, questions);
    ending.answers = [];
    for (const { question, answer, reason } of answers) {
      const { name, text } = question;
      const feedback = { id: `fb_${hashOf(["question", agent, id, name])}`, name, question: text, answer };
      const judged = { ...feedback, score: null, dimensions: null, given_by: "service:questions" };
      if (await addJudged(stores, { id, agent }, judged, reason)) ending.answers.push([question, answer]);
    }
  } finally {
    // A service that stops is no fault of the judge's.
    if (signal.aborted) ending.answers ??= [];
    await stores.questionLedger.settle(agent, reservation, ending);
  }
  return true;
}

/** Says whether more turns may be waiting. */
async function askSome(stores: QuestionStores, asking: Asking): Promise<boolean> {
  const { questionQueue: queue } = stores;
  const open = await openTurns(stores, asking);
  if (open.size === 0) return false;
  await queue.removeOlder(Date.now() - MAX_JUDGED_AGE_MS);
  await queue.enqueue([...open.keys()], 0);
  for (let calls = 0; calls < CALLS_IN_STEP && !asking.signal.aborted; calls++) {
    const job = await queue.claim({ among: [...open.keys()], leaseMs: pauseAfterAttempts });
    const turn = job && open.get(job.id);
    if (!job || !turn) return false;
    if (job.attempts >= MAX_ATTEMPTS) await queue.finish([job.id]);
    if (!(await ask(stores, asking, turn.id, turn.questions))) {
      // No call was made, so it does not count as an attempt.
      await (job.attempts === 1 ? queue.remove([job.id]) : queue.retry(job, 0));
      return false;
    }
    await queue.finish([job.id]);
  }
  return true;
}

export function questionAsker(stores: QuestionStores, log: Log): Job {
  async function step(signal: AbortSignal): Promise<number> {
    let isBusy = false;
    for (const agent of await stores.stats.agents()) {
      const settings = await readQuestions(stores, agent);
      const judge = settings.items.length > 0 && (await readyJudge(stores, agent, settings));
      if (typeof judge !== "object") continue;
      try {
        if (await askSome(stores, { agent, settings, judge, signal })) isBusy = true;
      } catch (error) {
        if (!signal.aborted) log.warn({ agent, reason: messageOf(error) }, "the judge answered no question");
      }
    }
    return isBusy ? BUSY_PAUSE_MS : IDLE_PAUSE_MS;
  }
  return { task: "ask the judge questions", step, retryMs: IDLE_PAUSE_MS, idleMs: IDLE_PAUSE_MS };
}
