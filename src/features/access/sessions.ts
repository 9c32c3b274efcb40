import { ATTEMPT_WINDOW_MS } from "../../api/errors.ts";
import type { SignIn } from "../../api/session.ts";
import { hashSecret, newSecret } from "../../lib/random-secret.ts";
import { isoOf } from "../../lib/time.ts";
import { writeAudit } from "../../storage/audit.ts";
import type { Engine } from "../../storage/engine.ts";

const SESSION_MS = 12 * 3_600_000;

export interface Session {
  token: string;
  operator: string;
  /** Set for one who came by single sign-on. */
  identity: string | null;
  csrf_hash: string;
  expires_at: number;
}

export class SessionStore {
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /**
   * `token` goes in the cookie. The CSRF token is handed out only here: browsers share a host's cookies between its
   * ports, so another local server could see the cookie, and must not be able to act with it.
   */
  async start(operator: string): Promise<SignIn & { token: string }> {
    const [token, csrf_token, expires_at] = [newSecret("sws"), newSecret("swc"), Date.now() + SESSION_MS];
    const row = { hash: hashSecret(token), operator, csrf_hash: hashSecret(csrf_token), expires_at };
    await this.#engine.writer.deleteFrom("sessions").where("expires_at", "<=", Date.now()).execute();
    await this.#engine.writer.insertInto("sessions").values(row).execute();
    await writeAudit(this.#engine.writer, { actor: operator, action: "operator.sign_in" });
    return { operator, token, csrf_token, expires_at: isoOf(expires_at) };
  }

  /** The session of the first token that has one. Expired sessions are not found. */
  async find(tokens: string[]): Promise<Session | undefined> {
    for (const token of tokens) {
      const session = await this.#engine.reader
        .selectFrom("sessions")
        .innerJoin("operators", "operators.name", "sessions.operator")
        .select(["operator", "identity", "csrf_hash", "expires_at"])
        .where("hash", "=", hashSecret(token))
        .where("expires_at", ">", Date.now())
        .where((eb) => eb("password_hash", "is not", null).or("identity", "is not", null))
        .executeTakeFirst();
      if (session) return { ...session, token };
    }
    return undefined;
  }

  async end({ token }: Session): Promise<void> {
    await this.#engine.writer.deleteFrom("sessions").where("hash", "=", hashSecret(token)).execute();
  }

  /** Counts an attempt against each subject, unless one has already had its `limit` lately; then returns the first such. */
  takeAttempt(...limits: { subject: string; limit: number }[]): Promise<string | undefined> {
    return this.#engine.exclusively("sign-in", async (tx) => {
      const since = Date.now() - ATTEMPT_WINDOW_MS;
      await tx.deleteFrom("sign_in_attempts").where("at", "<", since).execute();
      for (const { subject, limit } of limits) {
        const attempts = await tx.selectFrom("sign_in_attempts").select("at").where("subject", "=", subject).execute();
        if (attempts.length >= limit) return subject;
      }
      const rows = limits.map(({ subject }) => ({ subject, at: Date.now() }));
      await tx.insertInto("sign_in_attempts").values(rows).execute();
      return undefined;
    });
  }

  /** Forgets the name's attempts but only the address's latest, or one account would buy guesses at the others. */
  async forgive(name: string, address: string): Promise<void> {
    const latest = this.#engine.writer
      .selectFrom("sign_in_attempts")
      .select(({ fn }) => fn.max("at").as("at"))
      .where("subject", "=", address);
    await this.#engine.writer
      .deleteFrom("sign_in_attempts")
      .where((eb) => eb("subject", "=", name).or(eb("subject", "=", address).and("at", "=", latest)))
      .execute();
  }
}
