// What the service removes by itself is noted in the store, so that a wipe which fails or is cut short is made up for.
import type { Db, Engine } from "./engine.ts";

const UNWIPED = "unwiped";

export async function noteUnwiped(db: Db): Promise<void> {
  await db
    .insertInto("state")
    .values({ name: UNWIPED, value: 1 })
    .onConflict((conflict) => conflict.column("name").doUpdateSet((eb) => ({ value: eb("state.value", "+", 1) })))
    .execute();
}

export async function wipeIfDue({ reader, writer, wipe }: Engine): Promise<void> {
  const due = await reader.selectFrom("state").select("value").where("name", "=", UNWIPED).executeTakeFirst();
  if (!due) return;
  await wipe();
  await writer.deleteFrom("state").where("name", "=", UNWIPED).where("value", "=", due.value).execute();
}
