import type { ReactNode } from "react";
import type { Quota } from "../../api/usage.ts";
import { MEASURES, RATE } from "../../model/usage.ts";
import { DialogButton, DialogForm } from "../components/dialog.tsx";
import { Editor } from "../components/editor.tsx";
import { NumberInput, type Values } from "../components/form.tsx";
import { titleOf } from "./amounts.ts";

const typedQuota = ({ number }: Values): Partial<Quota> =>
  Object.fromEntries([...MEASURES, RATE].map((name) => [name, number(name)]));

export const EditQuota = (): ReactNode => (
  <DialogButton calls="PUT /v1/quota" label="Set quotas">
    <Editor route="GET /v1/quota" input={{}}>
      {(quota, save) => (
        <DialogForm submit="Save" action={(values) => save("PUT /v1/quota", { body: typedQuota(values) })}>
          <p className="muted">A day ends at midnight in UTC. Leave a field blank for no limit.</p>
          <div className="pair">
            {MEASURES.map((name) => (
              <NumberInput key={name} label={`${titleOf(name)} a day`} name={name} defaultValue={quota[name]} />
            ))}
          </div>
          <NumberInput label="Spans a second" name={RATE} min={1} defaultValue={quota[RATE]} hint="On each replica." />
        </DialogForm>
      )}
    </Editor>
  </DialogButton>
);
