// Which projects are open. A request or due work opens one, and it is closed once it is idle or its place is needed.
import { setTimeout as sleep } from "node:timers/promises";
import { type ListedProject, type ProjectStore, USED_BY_COMMAND } from "../features/projects/index.ts";
import { Refusal } from "../lib/errors.ts";
import type { Job } from "../lib/jobs.ts";
import type { Log } from "../lib/log.ts";
import { Slots } from "../lib/slots.ts";
import type { Holding } from "./app.ts";
import type { OpenProject } from "./open-project.ts";
import { RETRY_CLOSED_MS } from "./project-work.ts";

export interface OpeningOptions {
  /** Besides `default`. */
  maxOpenProjects?: number;
  /** How long a project stays open after a request. */
  projectIdleMs?: number;
  background?: boolean;
}

const DEFAULT_MAX_OPEN = 32;
const IDLE_MS = 60_000;
const TICK_MS = 500;
/** How long a request waits for a place. */
const PATIENCE_MS = 5000;
/** While a project is open its `wake_at` is kept this far ahead, so that it comes only if this process dies. */
const LEASE_MS = 15_000;
/** Requests for a project that could not be opened are refused for this long, without another try. */
const FAILED_MS = 5000;
/** So many projects at once are opened for their background work alone, not counting those that have long work. */
const [MAX_WAKING, WAKING_MS] = [2, 10_000];
/** One that had to give up its place does not ask for it back at once. */
const EVICTED_MS = 30_000;
/** How long the requests in hand may delay a deletion. */
const GRACE_MS = 2000;

interface Entry {
  project: ListedProject;
  opening: Promise<OpenProject>;
  open?: OpenProject;
  openedAt: number;
  /** Requests in hand. */
  holds: number;
  /** When the last request ended; 0 if it was opened for its background work. */
  usedAt: number;
  /** When something last happened that every job has yet to look at. */
  changedAt: number;
}

export class OpenProjects {
  readonly #list: ProjectStore;
  readonly #open: (project: ListedProject, hold: Holding) => Promise<OpenProject>;
  readonly #log: Log;
  readonly #options: Required<OpeningOptions>;
  readonly #slots: Slots;
  /** By id, as are the next two. */
  readonly #entries = new Map<string, Entry>();
  readonly #closing = new Map<string, Promise<void>>();
  readonly #failedUntil = new Map<string, number>();
  #isStopped = false;
  closedSoFar = 0;

  constructor(
    list: ProjectStore,
    open: (project: ListedProject, hold: Holding) => Promise<OpenProject>,
    log: Log,
    { maxOpenProjects = DEFAULT_MAX_OPEN, projectIdleMs = IDLE_MS, background = true }: OpeningOptions,
  ) {
    [this.#list, this.#open, this.#log] = [list, open, log];
    this.#options = { maxOpenProjects, projectIdleMs, background };
    this.#slots = new Slots(maxOpenProjects);
  }

  get count(): number {
    return this.#entries.size + this.#closing.size;
  }

  /** The project stays open until `use` ends. The list is read each time, as other processes change it. */
  async use<T>(name: string, use: (open: OpenProject) => Promise<T>): Promise<T> {
    const project = await this.#list.require(name);
    if ((this.#failedUntil.get(project.id) ?? 0) > Date.now()) throw cannotOpen();
    const entry = this.#entries.get(project.id) ?? this.#add(project);
    using _held = this.#hold(entry);
    return await use(await entry.opening);
  }

  #hold(entry: Entry): Disposable {
    entry.holds++;
    return {
      [Symbol.dispose]: () => {
        entry.holds--;
        entry.usedAt = entry.changedAt = Date.now();
        this.#makeRoom();
      },
    };
  }

  #add(project: ListedProject): Entry {
    if (this.#isStopped) throw new Refusal("unavailable", "the service is stopping");
    const opening = this.#start(project, () => this.#hold(entry));
    const entry: Entry = { project, opening, openedAt: Date.now(), holds: 0, usedAt: 0, changedAt: 0 };
    this.#entries.set(project.id, entry);
    opening.then(
      (open) => Object.assign(entry, { open }, open.wasBehind && { changedAt: Date.now() }),
      () => this.#entries.get(project.id) === entry && this.#entries.delete(project.id),
    );
    this.#makeRoom();
    return entry;
  }

  async #start(project: ListedProject, hold: Holding): Promise<OpenProject> {
    const { id, name } = project;
    await this.#closing.get(id);
    if (!(await this.#slots.take(PATIENCE_MS)))
      throw new Refusal("unavailable", "too many projects are busy; retry shortly, or raise --max-open-projects");
    try {
      // On a full disk it can still be read.
      await this.#list.wakeAt([id], Date.now() + LEASE_MS).catch(() => {});
      const open = await this.#open(project, hold);
      this.#failedUntil.delete(id);
      return open;
    } catch (err) {
      this.#slots.free();
      this.#failedUntil.set(id, Date.now() + FAILED_MS);
      this.#log.error({ err, project: name }, "could not open a project");
      await this.#list.wakeAt([id], Date.now() + RETRY_CLOSED_MS).catch(() => {});
      throw cannotOpen();
    }
  }

  /** Closes those that were used longest ago, as long as others wait for a place. */
  #makeRoom(): void {
    const excess = this.#entries.size - this.#options.maxOpenProjects;
    if (excess <= 0) return;
    const lastUse = ({ usedAt, openedAt }: Entry): number => Math.max(usedAt, openedAt);
    const spare = [...this.#entries.values()].filter(isSpare).sort((a, b) => lastUse(a) - lastUse(b));
    for (const entry of spare.slice(0, excess)) void this.#close(entry, EVICTED_MS);
  }

  /** Never fails: at worst the lease runs out, and the project is opened again. */
  #close(entry: Entry, restMs = 0): Promise<void> {
    const { id, name } = entry.project;
    if (this.#entries.get(id) !== entry) return this.#closing.get(id) ?? Promise.resolve();
    const shut = async (open: OpenProject): Promise<void> => {
      const dueAt = await open.close().finally(() => this.#slots.free());
      this.closedSoFar++;
      const wakeAt = open.work.seenUntil > entry.changedAt ? dueAt : 0;
      await this.#list.wakeAt([id], Math.max(wakeAt, Date.now() + restMs), { unlessUsed: true });
    };
    this.#entries.delete(id);
    const closing = entry.opening
      .then(shut, () => {})
      .catch((err) => this.#log.error({ err, project: name }, "could not close a project"))
      .finally(() => this.#closing.get(id) === closing && this.#closing.delete(id));
    this.#closing.set(id, closing);
    return closing;
  }

  /** For a project that has been deleted. */
  async close(id: string): Promise<void> {
    const entry = this.#entries.get(id);
    for (const deadline = Date.now() + GRACE_MS; entry?.holds && Date.now() < deadline; ) await sleep(20);
    await (entry ? this.#close(entry) : this.#closing.get(id));
  }

  async closeAll(): Promise<void> {
    this.#isStopped = true;
    for (const entry of this.#entries.values()) void this.#close(entry);
    await Promise.all(this.#closing.values());
  }

  readonly job: Job = {
    task: "open and close projects",
    retryMs: TICK_MS,
    step: async () => {
      // Taken first, so that one which opens meanwhile is not missing from the list.
      const entries = [...this.#entries.values()];
      const listed = new Map((await this.#list.others()).map((project) => [project.id, project]));
      await this.#renew(entries, listed);
      for (const entry of entries) {
        if (listed.has(entry.project.id)) void this.#closeIfIdle(entry);
        else void this.#close(entry);
      }
      this.#makeRoom();
      if (this.#options.background) this.#wake([...listed.values()].filter(({ id }) => !entries.some(isOf(id))));
      return TICK_MS;
    },
  };

  async #renew(entries: Entry[], listed: Map<string, ListedProject>): Promise<void> {
    const now = Date.now();
    const [used, lapsing]: [string[], string[]] = [[], []];
    for (const entry of entries) {
      const { id } = entry.project;
      const wakeAt = listed.get(id)?.wake_at;
      if (wakeAt === undefined || !entry.open || this.#entries.get(id) !== entry) continue;
      if (wakeAt === USED_BY_COMMAND) {
        entry.changedAt = now;
        used.push(id);
        // A replica that closed it has put the time far ahead.
      } else if (wakeAt < now + LEASE_MS / 2 || wakeAt > now + 2 * LEASE_MS) lapsing.push(id);
    }
    await this.#list.wakeAt(used, now + LEASE_MS);
    await this.#list.wakeAt(lapsing, now + LEASE_MS, { unlessUsed: true });
  }

  async #closeIfIdle(entry: Entry): Promise<void> {
    const isQuiet = (): boolean =>
      isSpare(entry) && Date.now() - entry.usedAt >= this.#options.projectIdleMs && !entry.open?.work.isWorking;
    if (!entry.open || !isQuiet()) return;
    if ((await entry.open.work.dueAt()) <= Date.now()) entry.changedAt = Date.now();
    else if (isQuiet()) await this.#close(entry);
  }

  #wake(closed: ListedProject[]): void {
    const now = Date.now();
    const waking = [...this.#entries.values()].filter(({ usedAt, openedAt }) => !usedAt && now - openedAt < WAKING_MS);
    const room = Math.min(MAX_WAKING, this.#options.maxOpenProjects) - waking.length;
    const isClosed = (id: string): boolean =>
      !this.#entries.has(id) && !this.#closing.has(id) && (this.#failedUntil.get(id) ?? 0) <= now;
    const due = closed.filter(({ id, wake_at }) => wake_at <= now && isClosed(id));
    for (const project of due.sort((a, b) => a.wake_at - b.wake_at).slice(0, Math.max(0, room))) this.#add(project);
  }
}

const isOf =
  (id: string) =>
  ({ project }: Entry): boolean =>
    project.id === id;

const isSpare = ({ open, holds }: Entry): boolean => open !== undefined && holds === 0 && !open.work.mustStayOpen;

const cannotOpen = (): Refusal =>
  new Refusal("unavailable", "this project's store cannot be opened; the service's log says why");
