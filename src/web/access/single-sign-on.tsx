import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, useLocation } from "react-router";
import { api, keepSignIn } from "../api/client.ts";
import { useSubmit } from "../api/submit.ts";
import { Failure } from "../components/states.tsx";
import { PREFIX } from "../lib/project.ts";
import { Doorway } from "./doorway.tsx";

/** Kept by this tab alone, so a link from elsewhere can neither sign it in nor choose where it goes next. */
const BEGUN = "spanwheel.single_sign_on";

interface Begun {
  attempt: string;
  back: string;
}

export function SingleSignOnButton(): ReactNode {
  const { pathname, search, state } = useLocation();
  const back: string = pathname.startsWith("/sign-in") ? (state?.back ?? "/") : pathname + search;
  const { submit, isPending, error } = useSubmit<void>(async () => {
    const { url, attempt } = await api.call("POST /v1/session/sso/start");
    sessionStorage.setItem(BEGUN, JSON.stringify({ attempt, back: PREFIX + back } satisfies Begun));
    location.assign(url);
  });
  return (
    <>
      <button type="button" className="button primary" aria-disabled={isPending} onClick={() => submit()}>
        Continue with single sign-on
      </button>
      <Failure error={error} />
      <p className="muted">Or use a password:</p>
    </>
  );
}

async function finish(): Promise<null> {
  const begun: Begun | null = JSON.parse(sessionStorage.getItem(BEGUN) ?? "null");
  sessionStorage.removeItem(BEGUN);
  if (!begun) throw new Error("this sign-in was not begun in this tab");
  const body = { attempt: begun.attempt, answer: location.search };
  keepSignIn(await api.call("POST /v1/session/sso/finish", { body }));
  // Without the origin, a path that starts with two slashes would name another host.
  location.replace(location.origin + begun.back);
  return null;
}

/** Where the provider sends people back. A request from here carries the cookie, which that redirect would not. */
export function CallbackPage(): ReactNode {
  // The code works once, and a query is run once however often this is drawn.
  const { error } = useQuery({ queryKey: [BEGUN], queryFn: finish, staleTime: "static", refetchOnWindowFocus: false });
  return (
    <Doorway title={error ? "You are not signed in" : "Signing in…"}>
      <Failure error={error} />
      {error && <Link to="/sign-in">Try again</Link>}
    </Doorway>
  );
}
