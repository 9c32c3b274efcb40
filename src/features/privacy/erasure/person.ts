// Who is meant by a user's id. Turns hold a channel and a sender apart, and memories hold them as `channel:sender`.
import { sql } from "kysely";
import { indexedName } from "../../../analysis/outline.ts";
import type { TurnSummary } from "../../../analysis/summary.ts";
import type { Subject } from "../../../api/privacy.ts";
import { Refusal } from "../../../lib/errors.ts";
import { MAX_SERVICES } from "../../../model/content-policy.ts";
import { personOf, senderOf } from "../../../model/users.ts";
import type { Db, Engine } from "../../../storage/engine.ts";
import { findMentions, turnsWith } from "../../../storage/traces/find.ts";
import { outlineStore } from "../../../storage/traces/outlines.ts";
import { memorySettingsStore } from "../../memory/index.ts";

const MAX_CHOICES_SHOWN = 20;

/** A subject as the store knows it. */
export interface Sought extends Subject {
  /** All that it is stored under, such as `telegram:42` and `42`. */
  names: string[];
  /** With an agent: itself and the services that it runs in, to which a trace without a turn belongs. */
  places?: string[];
  /** With an agent: itself and those that it shares memories with. */
  namespace?: string[];
}

export const isAmong = (agents: string[] | undefined, agent: string): boolean => agents?.includes(agent) ?? true;

type Scope = Pick<Sought, "agent" | "places" | "namespace">;

/** Without its root, a turn goes by the name of its service. */
export const isUnder = ({ agent, places }: Scope, turn: TurnSummary): boolean =>
  turn.complete ? (agent ?? turn.agent) === turn.agent : isAmong(places, turn.agent);

async function namesInMemory(db: Db, sender: string, { namespace }: Scope): Promise<string[]> {
  const names = [];
  for (const table of ["memories", "recalls"] as const) {
    const rows = await db
      .selectFrom(table)
      .select(["agent", "user_id"])
      .distinct()
      .where(sql`substr(user_id, length(user_id) - ${sql.lit([...sender].length)})`, "=", `:${sender}`)
      .execute();
    names.push(rows.flatMap(({ agent, user_id }) => (user_id && isAmong(namespace, agent) ? user_id : [])));
  }
  return names.flat().filter((name) => senderOf(name) === sender);
}

interface Bearers {
  /** Those on a channel. */
  names: string[];
  /** Someone has turns of their own under this id on no channel. */
  hasBareTurns: boolean;
  /** One id for each person. */
  choices: string[];
}

async function bearersOf(db: Db, sender: string, scope: Scope): Promise<Bearers> {
  const turns = (await turnsWith(db, "user_id", [sender])).filter((turn) => isUnder(scope, turn));
  const mentions = (await findMentions(db, "user", [sender])).filter(({ agent }) => isAmong(scope.places, agent));
  const seen = [...turns, ...mentions].map(({ channel }) => personOf(channel, sender));
  const names = [...new Set([...seen, ...(await namesInMemory(db, sender, scope))])].filter((name) => name !== sender);
  // The channel is on a turn's root, and not on a sub-agent's.
  const hasBareTurns = turns.some(({ channel, kind, complete }) => channel === null && kind === "user" && complete);
  const isApart = hasBareTurns && seen.some((name) => name !== sender);
  return { names, hasBareTurns, choices: [...names.sort(), ...(isApart ? [`:${sender}`] : [])] };
}

async function namesOf(db: Db, id: string, scope: Scope): Promise<string[]> {
  // An id with a colon can be a sender's whole id as well.
  const { names, choices } = await bearersOf(db, id, scope);
  if (choices.length > 1) {
    const shown = choices
      .slice(0, MAX_CHOICES_SHOWN)
      .map((name) => (name === `:${id}` ? `${name} (no channel)` : name));
    const message = `different people have the id ${id}; name one of them: ${shown.join(", ")}`;
    throw new Refusal("conflict", message, { fields: [{ field: "id", message }] });
  }
  const sender = senderOf(id);
  if (sender === id) return [id, ...names];

  // What is stored under the bare id goes too, where it can be nobody else's.
  const bearers = await bearersOf(db, sender, scope);
  const isAlone = bearers.choices.length <= 1;
  if (id === `:${sender}`) return [id, sender, ...(isAlone && bearers.hasBareTurns ? bearers.names : [])];
  return [id, ...names, ...(isAlone && !bearers.hasBareTurns && bearers.names.includes(id) ? [sender] : [])];
}

/** Refuses a user's id that several people have. */
export async function identify(engine: Engine, subject: Subject): Promise<Sought> {
  const { type, agent } = subject;
  // A long id is cut in the store as it is here.
  const id = type === "trace" ? subject.id.toLowerCase() : indexedName(subject.id);
  const scope: Scope = { agent };
  if (agent !== undefined) {
    scope.places = [agent, ...(await outlineStore(engine).services(agent, MAX_SERVICES))];
    scope.namespace = (await memorySettingsStore(engine).scope(agent)).agents;
  }
  return { type, id, ...scope, names: type === "user" ? await namesOf(engine.reader, id, scope) : [id] };
}
