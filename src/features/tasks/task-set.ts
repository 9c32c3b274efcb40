import { isDeepStrictEqual } from "node:util";
import type { Split, StoredTask, TaskReport } from "../../api/tasks.ts";
import { Refusal } from "../../lib/errors.ts";
import type { AuditEntry } from "../../model/audit.ts";
import { MAX_TEXT_LENGTH } from "../../model/feedback.ts";
import { type Masker, maskerFor } from "../../model/masks.ts";
import { DEFAULT_MINED, MAX_TASKS } from "../../model/tasks.ts";
import { identitiesOf, identityOf, type Request, splitOf, unitOf, wasRemoved } from "./splits.ts";
import type { TaskStores } from "./store.ts";
import { countBySplit } from "./tasks.ts";

/** A task that is not yet stored. Its id and split follow from it unless they are given. */
export type Offer = Omit<StoredTask, "id" | "split" | "created_at"> & { id?: string; split?: Split };

const CONTENT = ["input", "history", "guard", "expect", "reference"] as const;
type Content = Pick<StoredTask, (typeof CONTENT)[number]>;

/** An empty history and a false `guard` are stored as absent, so that equal tasks compare equal. */
function withContent(task: StoredTask, { input, history, guard, expect, reference }: Content): StoredTask {
  const { history: _history, guard: _guard, ...rest } = task;
  const changed = {
    ...rest,
    input,
    ...(history?.length ? { history } : {}),
    ...(guard && { guard }),
    expect,
    reference,
  };
  const former_inputs = identitiesOf(task).filter((identity) => identity !== identityOf(changed));
  return former_inputs.length > 0 ? { ...changed, former_inputs } : changed;
}

export const REASONS = {
  incomplete: "the turn is incomplete",
  no_content: "the user's message was not recorded; switch content on",
  too_long: `the request is longer than ${MAX_TEXT_LENGTH} characters, or was cut short when recorded`,
  attack: "it is one of the loop's own attacks, which a worker recorded as a user's turn",
  complained:
    "the user objected to the answer or then asked for a person, and nothing shows what would have been right",
  asked_for_person: "the user asked for a person, and no answer before it is at fault",
  repeated: "the same request was taken once already",
  removed: "it was removed from the tasks before; import it to have it back",
  over_limit: "the limit was reached; raise it to take more",
  newer_taken: `a finding gives at most ${DEFAULT_MINED} tasks at a time`,
  no_room: `an agent has at most ${MAX_TASKS} tasks`,
  malformed: "the model's draft was not a valid task",
  unknown_tool: "the draft expects a tool that the agent does not have",
};
export type Reason = keyof typeof REASONS;

const tally = (reasons: Reason[]): TaskReport["left_out"] =>
  [...Map.groupBy(reasons, (one) => one)].map(([reason, all]) => ({
    reason,
    count: all.length,
    message: REASONS[reason],
  }));

/** One agent's tasks while they change. Every task enters through here, so splits cannot come to overlap. */
export class TaskSet {
  /** For each offer that was not taken, why. */
  readonly leftOut: Reason[] = [];
  readonly #byIdentity = new Map<string, StoredTask>();
  readonly #byId = new Map<string, StoredTask>();
  readonly #byUnit = new Map<string, StoredTask>();
  readonly #byTurn = new Map<string, StoredTask>();
  /** By id, since PostgreSQL refuses to write one row twice in a statement. */
  readonly #changed = new Map<string, StoredTask>();
  readonly #audits: Omit<AuditEntry, "agent">[] = [];
  readonly #counts = { added: 0, updated: 0, unchanged: 0 };
  readonly #masked: Masker;
  readonly #removed: Set<string>;

  private constructor(masked: Masker, removed: Set<string>) {
    this.#masked = masked;
    this.#removed = removed;
  }

  /** Stores what `change` did, or nothing if it throws. */
  static async change(stores: TaskStores, agent: string, change: (set: TaskSet) => void): Promise<TaskReport> {
    const [masked, removed] = await Promise.all([maskerFor(stores, agent), stores.tasks.removed(agent)]);
    return stores.tasks.change(agent, async (writer) => {
      const set = new TaskSet(masked, removed);
      for (const task of await writer.list()) set.#index(task);
      change(set);
      await writer.put([...set.#changed.values()]);
      for (const entry of set.#audits) await writer.audit({ ...entry, agent });
      return { ...set.#counts, left_out: tally(set.leftOut), splits: countBySplit([...set.#byId.values()]) };
    });
  }

  get size(): number {
    return this.#byId.size;
  }

  require(id: string): StoredTask {
    const task = this.#byId.get(id);
    if (!task) throw new Refusal("not_found", `there is no task ${id}`);
    return task;
  }

  /** The task that asks the same thing, or did before it was reworded. */
  duplicateOf(offer: Request): StoredTask | undefined {
    // A task that is older than a mask is still known by its whole text.
    return this.#byIdentity.get(identityOf(offer)) ?? this.#byIdentity.get(identityOf(this.#masked(offer)));
  }

  /** The task that came from the same turn. */
  minedFrom({ origin }: Offer): StoredTask | undefined {
    return origin.type === "mined" ? this.#byTurn.get(origin.trajectory_id) : undefined;
  }

  /** Whether a task that asked the same thing, whole or masked, was removed. */
  wasRemoved(offer: Request): boolean {
    return [offer, this.#masked(offer)].some((form) => wasRemoved(this.#removed, form));
  }

  /** For an offer without a duplicate. */
  add(offer: Offer): StoredTask {
    const { id, split, ...content } = this.#masked(offer);
    const fellow = this.#byUnit.get(unitOf(content));
    const task = {
      id: id ?? `task_${identityOf(content).slice(0, 16)}`,
      ...content,
      split: split ?? fellow?.split ?? splitOf(content),
      created_at: new Date().toISOString(),
    };
    if (this.#byId.has(task.id)) {
      throw new Refusal(
        "conflict",
        `the id ${task.id} belongs to a task with another input; edit that task, or choose another id`,
      );
    }
    if (fellow && fellow.split !== task.split) {
      throw new Refusal(
        "conflict",
        `${task.group ? `the group "${task.group}"` : "its conversation"} is in ${fellow.split} (task ${fellow.id}), so it cannot also be in ${task.split}`,
      );
    }
    this.#record(task, "added");
    return task;
  }

  /** A person's change. The task keeps its id, group and split, and its origin, by which erasure finds it. */
  edit(task: StoredTask, given: Content, actor: string): void {
    const content = withContent(task, this.#masked(given));
    const fields = CONTENT.filter((field) => !isDeepStrictEqual(content[field], task[field]));
    if (fields.length === 0) return void this.#counts.unchanged++;
    const duplicate = this.duplicateOf(content) ?? task;
    if (duplicate.id !== task.id)
      throw new Refusal("conflict", `task ${duplicate.id} (${duplicate.split}) has or had this input`);
    this.#record({ ...content, edited_at: new Date().toISOString() }, "updated");
    this.#audits.push({ actor, action: "task.edit", subject: task.id, details: { split: task.split, fields } });
  }

  /** Mining's change, which gives way to a person's. */
  revise(task: StoredTask, offer: Offer): void {
    const masked = this.#masked(offer);
    const revised = task.edited_at ? task : { ...withContent(task, masked), origin: masked.origin };
    if (isDeepStrictEqual(revised, task)) this.#counts.unchanged++;
    else this.#record(revised, "updated");
  }

  #record(task: StoredTask, how: "added" | "updated"): void {
    this.#index(task);
    this.#changed.set(task.id, task);
    this.#counts[how]++;
  }

  #index(task: StoredTask): void {
    for (const identity of identitiesOf(task)) this.#byIdentity.set(identity, task);
    this.#byId.set(task.id, task);
    this.#byUnit.set(unitOf(task), task);
    if (task.origin.type === "mined") this.#byTurn.set(task.origin.trajectory_id, task);
  }
}
