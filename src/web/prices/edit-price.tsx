import type { ReactNode } from "react";
import type { Price } from "../../api/prices.ts";
import { DialogButton, DialogForm } from "../components/dialog.tsx";
import { Editor, type Save } from "../components/editor.tsx";
import { Input, NumberInput, type Values } from "../components/form.tsx";

export const RATES = {
  input: "Input",
  output: "Output",
  cache_read: "Cache read",
  cache_write: "Cache write",
  reasoning: "Reasoning",
} as const;

const FIELDS = ["model", "provider", "from", ...Object.keys(RATES)];

export const keyOfPrice = ({ model, provider, from }: Price): string => JSON.stringify([model, provider, from]);

/** The list is saved whole, so a change is made to what is stored when its dialog opens. */
function Others({ than, children }: { than?: Price; children(others: Price[], save: Save): ReactNode }): ReactNode {
  const isOther = (price: Price): boolean => !than || keyOfPrice(price) !== keyOfPrice(than);
  return (
    <Editor route="GET /v1/prices" input={{}}>
      {({ items }, save) => children(items.filter(isOther), save)}
    </Editor>
  );
}

const typedPrice = ({ text, number }: Values): Price => ({
  model: text("model") ?? "",
  provider: text("provider") ?? null,
  from: text("from") ?? null,
  input: Number(text("input")),
  output: Number(text("output")),
  cache_read: number("cache_read"),
  cache_write: number("cache_write"),
  reasoning: number("reasoning"),
});

function Fields({ price }: { price: Partial<Price> }): ReactNode {
  const rate = (name: keyof typeof RATES, hint?: string): ReactNode => (
    <NumberInput
      label={RATES[name]}
      name={name}
      step="any"
      required={!hint}
      hint={hint}
      defaultValue={price[name] ?? null}
    />
  );
  return (
    <>
      <Input
        label="Model"
        name="model"
        required
        defaultValue={price.model}
        hint="In any letter case. A * stands for any run of characters."
      />
      <div className="pair">
        <Input label="Provider" name="provider" defaultValue={price.provider ?? ""} hint="Blank for every provider." />
        <Input
          label="First day"
          name="from"
          type="date"
          defaultValue={price.from ?? ""}
          hint="In UTC. Blank for always."
        />
      </div>
      <p className="muted">US dollars for a million tokens:</p>
      <div className="pair">
        {rate("input")}
        {rate("output")}
      </div>
      <div className="trio">
        {rate("cache_read", "If blank, as input.")}
        {rate("cache_write", "If blank, as input.")}
        {rate("reasoning", "If blank, as output.")}
      </div>
    </>
  );
}

interface Props {
  label: string;
  className?: string;
  /** The price to change. */
  price?: Price;
  /** What a new price starts with. */
  model?: string;
}

export const EditPrice = ({ label, className = "small", price, model }: Props): ReactNode => (
  <DialogButton
    calls="PUT /v1/prices"
    label={label}
    title={price ? "Change this price" : "Add a price"}
    className={className}
  >
    <Others than={price}>
      {(others, save) => (
        <DialogForm
          submit="Save"
          fields={Object.fromEntries(FIELDS.map((name) => [`items.${others.length}.${name}`, name]))}
          action={(values) => save("PUT /v1/prices", { body: { items: [...others, typedPrice(values)] } })}
        >
          <Fields price={price ?? { model }} />
        </DialogForm>
      )}
    </Others>
  </DialogButton>
);

export const RemovePrice = ({ price }: { price: Price }): ReactNode => (
  <DialogButton calls="PUT /v1/prices" label="Remove" title={`Remove this price of ${price.model}`} className="small">
    <Others than={price}>
      {(items, save) => (
        <DialogForm submit="Remove" danger action={() => save("PUT /v1/prices", { body: { items } })}>
          <p>Stored turns are priced again without it, by the bundled list where that knows the model.</p>
        </DialogForm>
      )}
    </Others>
  </DialogButton>
);
