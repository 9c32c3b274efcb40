import type { ReactNode } from "react";
import { Link, useLocation } from "react-router";
import type { Name } from "../../api/client.ts";
import { useMay, useSession } from "../api/queries.ts";
import { Notice } from "./states.tsx";

export function SignInLink({ className }: { className?: string }): ReactNode {
  const { pathname, search } = useLocation();
  return (
    <Link className={className} to="/sign-in" state={{ back: pathname + search }}>
      Sign in
    </Link>
  );
}

/** Shows its children only to those whose role allows the route that they call. */
export const May = ({ call, children }: { call: Name; children: ReactNode }): ReactNode => useMay()(call) && children;

/** Around a form of settings. A role that may not save it sees the values, and can change none. */
export const ReadOnlyUnless = ({ call, children }: { call: Name; children: ReactNode }): ReactNode =>
  useMay()(call) ? (
    children
  ) : (
    <fieldset disabled className="read-only">
      <Notice>Your role can see these settings, but not change them.</Notice>
      {children}
    </fieldset>
  );

/** Shows its children to a signed-in operator, and tells anyone else what signing in is needed for. */
export function OperatorOnly({ to, children }: { to: string; children: ReactNode }): ReactNode {
  if (useSession().data?.operator) return children;
  return (
    <Notice>
      <SignInLink /> to {to}.
    </Notice>
  );
}
