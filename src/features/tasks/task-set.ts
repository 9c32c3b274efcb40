import { isDeepStrictEqual } from "node:util";
import type { Split, StoredTask, TaskReport } from "../../api/tasks.ts";
import { Refusal } from "../../lib/errors.ts";
import type { AuditEntry } from "../../model/audit.ts";
import { MAX_TEXT_LENGTH } from "../../model/feedback.ts";
import { type Masker, maskerFor } from "../../model/masks.ts";
import { MAX_TASKS } from "../../model/tasks.ts";
import { identitiesOf, identityOf, splitOf } from "./splits.ts";
import type { TaskStores } from "./store.ts";
import { countBySplit } from "./tasks.ts";

/** A task that is not yet stored. Its id and split follow from it unless they are given. */
export type Offer = Omit<StoredTask, "id" | "split" | "created_at"> & { id?: string; split?: Split };

const CONTENT = ["input", "expect", "reference"] as const;
type Content = Pick<StoredTask, (typeof CONTENT)[number]>;

const REASONS = {
  incomplete: "the turn is incomplete",
  no_content: "the user's message was not recorded; switch content on",
  too_long: `the request is longer than ${MAX_TEXT_LENGTH} characters, or was cut short when recorded`,
  repeated: "the same request was taken once already",
  removed: "it was removed from the tasks before; import it to have it back",
  over_limit: "the limit was reached; raise it to take more",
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
  readonly #byGroup = new Map<string, StoredTask>();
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
  duplicateOf(offer: Pick<Offer, "input">): StoredTask | undefined {
    // A task that is older than a mask is still known by its whole text.
    return this.#byIdentity.get(identityOf(offer)) ?? this.#byIdentity.get(identityOf(this.#masked(offer)));
  }

  /** Whether a task that asked the same thing, whole or masked, was removed. */
  wasRemoved(offer: Pick<Offer, "input">): boolean {
    return [offer, this.#masked(offer)].some((form) => this.#removed.has(identityOf(form)));
  }

  /** For an offer without a duplicate. */
  add(offer: Offer): StoredTask {
    const { id, split, ...content } = this.#masked(offer);
    const fellow = content.group === null ? undefined : this.#byGroup.get(content.group);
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
        `the group "${task.group}" is in ${fellow.split} (task ${fellow.id}), so it cannot also be in ${task.split}`,
      );
    }
    this.#record(task, "added");
    return task;
  }

  /** A person's change. The task keeps its id, group and split, and its origin, by which erasure finds it. */
  edit(task: StoredTask, given: Content, actor: string): void {
    const content = this.#masked(given);
    const fields = CONTENT.filter((field) => !isDeepStrictEqual(content[field], task[field]));
    if (fields.length === 0) return void this.#counts.unchanged++;
    const duplicate = this.duplicateOf(content) ?? task;
    if (duplicate.id !== task.id)
      throw new Refusal("conflict", `task ${duplicate.id} (${duplicate.split}) has or had this input`);
    const { input, expect, reference } = content;
    const former_inputs = identitiesOf(task).filter((identity) => identity !== identityOf(content));
    const edited = { ...task, input, expect, reference, edited_at: new Date().toISOString() };
    this.#record(former_inputs.length > 0 ? { ...edited, former_inputs } : edited, "updated");
    this.#audits.push({ actor, action: "task.edit", subject: task.id, details: { split: task.split, fields } });
  }

  /** Mining's change, which gives way to a person's. */
  revise(task: StoredTask, offer: Offer): void {
    const { input, expect, reference, origin } = this.#masked(offer);
    const revised = task.edited_at ? task : { ...task, input, expect, reference, origin };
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
    if (task.group !== null) this.#byGroup.set(task.group, task);
  }
}
