import type { FastifyReply, FastifyRequest } from "fastify";
import type { SignIn } from "../../api/session.ts";
import type { Context } from "../feature.ts";
import type { SessionClaim } from "./gate.ts";
import type { SessionStore } from "./sessions.ts";

const COOKIE = "spanwheel_session";
const MAX_COOKIES = 16;

/** A browser sends those of every service on the host, and only one of them is known here. */
const sessionCookies = ({ cookies }: FastifyRequest): [name: string, token: string][] =>
  Object.entries(cookies)
    .filter((cookie): cookie is [string, string] => cookie[0].startsWith(COOKIE) && Boolean(cookie[1]))
    .slice(-MAX_COOKIES);

export const sessionClaim = (request: FastifyRequest): SessionClaim => ({
  tokens: sessionCookies(request).map(([, token]) => token),
  isChange: request.method !== "GET" && request.method !== "HEAD",
});

/** Browsers share a host's cookies between its ports, so the name tells the services apart. */
const cookieName = ({ headers }: FastifyRequest, isDemo = false): string =>
  [COOKIE, isDemo && "demo", URL.parse(headers.origin ?? "")?.port].filter(Boolean).join("_");

/** Puts the token in the cookie and returns what the page may know. */
export function setSessionCookie(
  reply: FastifyReply,
  { token, ...visible }: SignIn & { token: string },
  { publicUrl, demo }: Context<unknown>,
): SignIn {
  reply.setCookie(cookieName(reply.request, demo), token, {
    path: "/",
    httpOnly: true,
    sameSite: "strict",
    secure: publicUrl?.startsWith("https:") ?? false,
    expires: new Date(visible.expires_at),
  });
  return visible;
}

/** Also before a new sign-in, since an earlier one's cookie may have another name, and would hide it. */
export async function endSession(reply: FastifyReply, sessions: SessionStore): Promise<void> {
  const session = await sessions.find(sessionClaim(reply.request).tokens);
  if (!session) return;
  await sessions.end(session);
  for (const [name, held] of sessionCookies(reply.request))
    if (held === session.token) reply.clearCookie(name, { path: "/" });
}
