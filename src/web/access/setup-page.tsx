import type { ReactNode } from "react";
import { Navigate, useLocation } from "react-router";
import { signIn } from "../api/client.ts";
import { useSession } from "../api/queries.ts";
import { Form, Input, NewPassword } from "../components/form.tsx";
import { Doorway } from "./doorway.tsx";

export function SetupPage(): ReactNode {
  const token = useLocation().hash.slice(1);
  if (useSession().data?.has_operator || !token) return <Navigate to="/sign-in" replace />;
  return (
    <Doorway title="Make the first operator">
      <p className="muted">An operator approves releases and manages keys. From then on, these pages need a sign-in.</p>
      <Form
        submit="Create and sign in"
        action={({ text }) => signIn("/v1/setup", { token, name: text("name"), password: text("password") })}
      >
        <Input label="Name" name="name" autoComplete="username" required autoFocus />
        <NewPassword label="Password" />
      </Form>
    </Doorway>
  );
}
