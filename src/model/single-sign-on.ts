// How a service is told of its OpenID provider.
import type { Role } from "./caller.ts";

/** The page to which the provider sends people back. */
export const CALLBACK_PATH = "/sign-in/callback";

export interface GroupRole {
  group: string;
  project: string;
  role: Role;
}

export interface SingleSignOn {
  issuer: string;
  clientId: string;
  /** Left out for a public client. */
  clientSecret?: string;
  groupsClaim: string;
  roles: GroupRole[];
}
