import { type Kysely, sql } from "kysely";
import { required } from "../engine.ts";

export async function addRoles(db: Kysely<unknown>): Promise<void> {
  const { schema } = db;
  await schema
    .createTable("operator_roles")
    .addColumn("operator", "text", required)
    .addColumn("project", "text", required)
    .addColumn("role", "text", required)
    .addPrimaryKeyConstraint("operator_roles_key", ["operator", "project"])
    .execute();
  await sql`insert into operator_roles (operator, project, role)
    select name, 'default', 'admin' from operators where password_hash is not null`.execute(db);

  await schema.alterTable("operators").addColumn("identity", "text").execute();
  await schema.createIndex("operators_by_identity").unique().on("operators").column("identity").execute();
  await schema.alterTable("operators").addColumn("confined_to", "text").execute();

  await schema.alterTable("api_keys").addColumn("created_by", "text").execute();
  await sql`update api_keys set created_by = audit.actor from audit
    where audit.action = 'key.create' and audit.subject = api_keys.id`.execute(db);
}
