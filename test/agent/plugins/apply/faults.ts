import { releaseDigest } from "../../../../src/model/release.ts";
import { answering, type Fault } from "../../../support/relay.ts";

const altered = (answer, change: object) => ({ ...answer, release: { ...answer.release, ...change } });

/** Ways in which a service can fail, each made from its true answer, with the reason that it should be given. */
export const SERVICE_FAULTS: [reason: string, fault: (answer) => Fault][] = [
  ["service_unreachable", () => (response) => response.destroy()],
  ["service_unauthorized", () => answering(403)],
  ["service_redirect", () => answering(307, "", { location: "/elsewhere" })],
  ["service_error", () => answering(503)],
  ["answer_invalid", () => answering(200, "<html>Sign in</html>")],
  ["answer_invalid", () => answering(200, { generation: 9 })],
  ["answer_too_large", () => answering(200, " ".repeat(3 * 2 ** 20))],
  ["answer_digest_mismatch", (answer) => answering(200, altered(answer, { prompt: { text: "No.", mode: "append" } }))],
  ["answer_digest_mismatch", (answer) => answering(200, altered(answer, { model: { name: "x", provider: "mock" } }))],
  [
    "answer_other_agent",
    (answer) =>
      answering(200, altered(answer, { agent: "other", digest: releaseDigest({ ...answer.release, agent: "other" }) })),
  ],
];
