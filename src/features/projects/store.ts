// The list of projects, which is kept in the store of `default`. A row has no name while its store is being made or
// dropped, so nobody meets half a project, and what a crash leaves behind is found and dropped later.
import { randomBytes } from "node:crypto";
import { MAX_PROJECTS, type Project } from "../../api/projects.ts";
import { Refusal } from "../../lib/errors.ts";
import { DAY, isoOf } from "../../lib/time.ts";
import { DEFAULT_PROJECT } from "../../model/caller.ts";
import { writeAudit } from "../../storage/audit.ts";
import type { Db, Engine } from "../../storage/engine.ts";
import { closeAccountsOf } from "../access/index.ts";

/** A project other than `default`. */
export interface ListedProject {
  /** Names its store. A project that is made again under the same name has another. */
  id: string;
  name: string;
  created_at: number;
  /** When a service is to open it for its background work. */
  wake_at: number;
}

/** A `wake_at` that says that a command has used the project, which even a service that has it open must notice. */
export const USED_BY_COMMAND = 0;
const LOCK = "projects";
const DROP_RETRY_MS = 60_000;

/** As in the names of schemas and variables. */
const plain = (name: string): string => name.replaceAll("-", "_");

const named = (db: Db) =>
  db.selectFrom("projects").selectAll().where("name", "is not", null).orderBy("name").$castTo<ListedProject>();

async function requireRoomFor(db: Db, name: string): Promise<void> {
  const names = [DEFAULT_PROJECT, ...(await named(db).execute()).map((project) => project.name)];
  const taken = names.find((other) => plain(other) === plain(name));
  if (taken) throw new Refusal("conflict", `there is a project ${taken} already`);
  if (names.length >= MAX_PROJECTS) throw new Refusal("too_large", `there can be at most ${MAX_PROJECTS} projects`);
}

export class ProjectStore {
  readonly #home: Engine;

  constructor(home: Engine) {
    this.#home = home;
  }

  others(): Promise<ListedProject[]> {
    return named(this.#home.reader).execute();
  }

  async list(): Promise<Project[]> {
    const others = (await this.others()).map(({ name, created_at }) => ({ name, created_at: isoOf(created_at) }));
    return [{ name: DEFAULT_PROJECT, created_at: null }, ...others];
  }

  async require(name: string): Promise<ListedProject> {
    const project = await named(this.#home.reader).where("name", "=", name).executeTakeFirst();
    if (!project) throw new Refusal("not_found", `there is no project ${name}; list them with: spanwheel project list`);
    return project;
  }

  /** `make` makes the store with that id, which by default is empty. */
  async create(name: string, actor: string, make?: (id: string) => Promise<void>): Promise<Project> {
    const { reader, writer, neighbours, exclusively } = this.#home;
    await requireRoomFor(reader, name);
    const [id, created_at] = [`${plain(name)}_${randomBytes(4).toString("hex")}`, Date.now()];
    const wake_at = created_at + DAY;
    await writer.insertInto("projects").values({ id, name: null, created_at, wake_at }).execute();
    try {
      await (make ? make(id) : (await neighbours.create(id)).close());
      await exclusively(LOCK, async (tx) => {
        await requireRoomFor(tx, name);
        await tx.updateTable("projects").set({ name }).where("id", "=", id).execute();
        await writeAudit(tx, { actor, action: "project.create", subject: name });
      });
    } catch (error) {
      await this.drop(id).catch(() => {});
      throw error;
    }
    return { name, created_at: isoOf(created_at) };
  }

  /** Takes the project off the list, with its keys and roles, in one commit. Gives the id to `drop`. */
  async unlist(name: string, actor: string): Promise<string> {
    if (name === DEFAULT_PROJECT) throw new Refusal("conflict", `the project ${DEFAULT_PROJECT} cannot be deleted`);
    const { id } = await this.require(name);
    await this.#home.exclusively(LOCK, async (tx) => {
      const unlisting = tx.updateTable("projects").set({ name: null, wake_at: Date.now() + DROP_RETRY_MS });
      const { numUpdatedRows } = await unlisting.where((eb) => eb.and({ id, name })).executeTakeFirstOrThrow();
      if (numUpdatedRows === 0n) return;
      await closeAccountsOf(this.#home, tx, name);
      await writeAudit(tx, { actor, action: "project.delete", subject: name });
    });
    return id;
  }

  /** Removes the store of a project that is not listed. */
  async drop(id: string): Promise<void> {
    const { writer, neighbours } = this.#home;
    const row = await writer.selectFrom("projects").select("name").where("id", "=", id).executeTakeFirst();
    if (row?.name) return;
    await neighbours.drop(id);
    await writer.deleteFrom("projects").where("id", "=", id).execute();
  }

  /** Drops the stores whose making or deletion was cut short. */
  async dropLeftOver(): Promise<void> {
    const left = this.#home.reader.selectFrom("projects").select("id").where("name", "is", null);
    for (const { id } of await left.where("wake_at", "<=", Date.now()).execute()) await this.drop(id);
  }

  /** With `unlessUsed`, the mark of a command stays. */
  async wakeAt(ids: string[], wake_at: number, { unlessUsed = false } = {}): Promise<void> {
    if (ids.length === 0) return;
    await this.#home.writer
      .updateTable("projects")
      .set({ wake_at })
      .where("id", "in", ids)
      .where("name", "is not", null)
      .$if(unlessUsed, (query) => query.where("wake_at", "<>", USED_BY_COMMAND))
      .execute();
  }
}
