// The flags of `serve` for single sign-on.
import { type Command, InvalidArgumentError } from "commander";
import { DEFAULT_PROJECT, ROLES } from "../../../model/caller.ts";
import type { GroupRole, SingleSignOn } from "../../../model/single-sign-on.ts";
import { setting } from "../../command-options.ts";
import { isLoopbackName } from "../loopback.ts";

/** No flag, since other users of the machine can read a command line. */
const SECRET = "SPANWHEEL_OIDC_CLIENT_SECRET";

export interface OidcOptions {
  publicUrl?: string;
  oidcIssuer?: string;
  oidcClientId?: string;
  oidcGroupsClaim?: string;
  oidcRole?: GroupRole[];
}

function issuer(text: string): string {
  const url = URL.parse(text);
  const isSafe = url?.protocol === "https:" || (url?.protocol === "http:" && isLoopbackName(url.hostname));
  // Given the document's own address, the library would not check the issuer that it names.
  if (!url || !isSafe || url.username || url.password || url.search || url.pathname.includes("/.well-known/"))
    throw new InvalidArgumentError("Give the issuer's https address, without a user, a query or /.well-known/.");
  return text;
}

/** The group comes last, since its name may hold commas, colons and equals signs. */
function groupRoles(text: string, earlier: GroupRole[] = []): GroupRole[] {
  const given = text.split(";").map((entry) => {
    const [, project = DEFAULT_PROJECT, named, group] = /^(?:([^:=\s]+):)?(\w+)=(.+)$/.exec(entry.trim()) ?? [];
    const role = ROLES.find((known) => known === named);
    if (role && group) return { group, project, role };
    throw new InvalidArgumentError(`Give ROLE=GROUP or PROJECT:ROLE=GROUP, where ROLE is ${ROLES.join(", ")}.`);
  });
  return [...earlier, ...given];
}

export const withOidcOptions = (command: Command): Command =>
  command
    .addOption(setting("--oidc-issuer <url>", "offer single sign-on through this OpenID provider").argParser(issuer))
    .addOption(setting("--oidc-client-id <id>", `this service's id there; its secret goes in ${SECRET}`))
    .addOption(
      setting(
        "--oidc-role <mapping>",
        "ROLE=GROUP or PROJECT:ROLE=GROUP; repeat the flag, or put ; between them",
      ).argParser(groupRoles),
    )
    .addOption(setting("--oidc-groups-claim <name>", "the claim that lists a person's groups (default: groups)"));

export function singleSignOnOf(options: OidcOptions): SingleSignOn | undefined {
  const { oidcIssuer: issuer, oidcClientId: clientId, oidcRole: roles, oidcGroupsClaim: claim, publicUrl } = options;
  if (!(issuer || clientId || roles || claim)) return undefined;
  if (!(issuer && clientId && roles && publicUrl))
    throw new Error("single sign-on needs --oidc-issuer, --oidc-client-id, --oidc-role and --public-url");
  return { issuer, clientId, roles, groupsClaim: claim ?? "groups", clientSecret: process.env[SECRET] || undefined };
}
