// What the service removes by itself is noted in the store, so that a wipe which fails or is cut short is made up for.
import type { Db, Engine } from "./engine.ts";
import { advance } from "./state.ts";

const UNWIPED = "unwiped";

export const noteUnwiped = (db: Db): Promise<void> => advance(db, UNWIPED);

export async function wipeIfDue({ reader, writer, wipe }: Engine): Promise<void> {
  const due = await reader.selectFrom("state").select("value").where("name", "=", UNWIPED).executeTakeFirst();
  if (!due) return;
  await wipe();
  await writer.deleteFrom("state").where("name", "=", UNWIPED).where("value", "=", due.value).execute();
}
