import type { Engine } from "../../storage/engine.ts";
import type { SessionStore } from "./operators.ts";

export function sessionStore(engine: Engine): SessionStore {
  const { reader, writer } = engine;
  return {
    async add(hash, session) {
      await writer.deleteFrom("sessions").where("expires_at", "<=", Date.now()).execute();
      await writer
        .insertInto("sessions")
        .values({ hash, ...session })
        .execute();
    },
    find: (hash) =>
      reader
        .selectFrom("sessions")
        .innerJoin("operators", "operators.name", "sessions.operator")
        .select(["operator", "csrf_hash", "expires_at"])
        .where("hash", "=", hash)
        .where("expires_at", ">", Date.now())
        .where("password_hash", "is not", null)
        .executeTakeFirst(),
    async remove(hash) {
      await writer.deleteFrom("sessions").where("hash", "=", hash).execute();
    },
    takeAttempt: (limits, since) =>
      engine.exclusively("sign-in", async (tx) => {
        await tx.deleteFrom("sign_in_attempts").where("at", "<", since).execute();
        for (const { subject, limit } of limits) {
          const attempts = await tx
            .selectFrom("sign_in_attempts")
            .select("at")
            .where("subject", "=", subject)
            .execute();
          if (attempts.length >= limit) return subject;
        }
        await tx
          .insertInto("sign_in_attempts")
          .values(limits.map(({ subject }) => ({ subject, at: Date.now() })))
          .execute();
        return undefined;
      }),
    async forgive(name, address) {
      const latest = writer
        .selectFrom("sign_in_attempts")
        .select(({ fn }) => fn.max("at").as("at"))
        .where("subject", "=", address);
      await writer
        .deleteFrom("sign_in_attempts")
        .where((eb) => eb("subject", "=", name).or(eb("subject", "=", address).and("at", "=", latest)))
        .execute();
    },
  };
}
