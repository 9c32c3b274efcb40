import type { ReactNode } from "react";
import { Link, Navigate, useLocation } from "react-router";
import { signIn } from "../api/client.ts";
import { useSession } from "../api/queries.ts";
import { Form, Input } from "../components/form.tsx";
import { Code } from "../components/text.tsx";
import { Doorway } from "./doorway.tsx";
import { SingleSignOnButton } from "./single-sign-on.tsx";

export function SignIn(): ReactNode {
  const session = useSession().data;
  const { hash } = useLocation();
  const given = new URLSearchParams(session?.demo ? hash.slice(1) : "");
  if (!session?.has_operator) {
    return (
      <Doorway title="There is no operator yet">
        <p>
          Open the one-time link that <code>spanwheel serve</code> printed when it started. Or run this where the data
          folder is, and reload:
        </p>
        <Code value="spanwheel operator create NAME" name="command" />
        {session?.open && <Link to="/">Look around without signing in</Link>}
      </Doorway>
    );
  }
  return (
    <Doorway title="Sign in">
      {session.demo && (
        <p className="muted">The demo printed a name and a password in its terminal, with a link that fills them in.</p>
      )}
      {session.single_sign_on && <SingleSignOnButton />}
      <Form
        key={hash}
        submit="Sign in"
        action={({ text }) => signIn("/v1/session", { name: text("name"), password: text("password") })}
      >
        <Input
          label="Name"
          name="name"
          autoComplete="username"
          required
          autoFocus
          defaultValue={given.get("name") ?? ""}
        />
        <Input
          label="Password"
          name="password"
          type="password"
          autoComplete="current-password"
          required
          defaultValue={given.get("password") ?? ""}
        />
      </Form>
    </Doorway>
  );
}

export function SignInPage(): ReactNode {
  const { state } = useLocation();
  return useSession().data?.operator ? <Navigate to={state?.back ?? "/"} replace /> : <SignIn />;
}
