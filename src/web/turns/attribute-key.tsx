import type { ReactNode } from "react";
import { invalidField } from "../../lib/errors.ts";
import { ATTRIBUTE_PREFIX, isOwnAttribute, NOT_OWN_ATTRIBUTE } from "../../model/own-attributes.ts";
import { useRoute } from "../api/queries.ts";
import { type Choices, Input, type Values } from "../components/form.tsx";
import type { Slice } from "../lib/slice.ts";

/** The attributes of recent turns, and then the bare prefix, which stands for a key that is yet to be typed. */
export function useAttributeChoices({ query: { agent, from, to } }: Slice): Choices {
  const keys = useRoute("GET /v1/stats/attributes", { query: { agent, from, to } }, { staleTime: 60_000 }).data?.items;
  return [
    ...(keys ?? []).map(({ key }) => [ATTRIBUTE_PREFIX + key, `Attribute ${key}`] as const),
    [ATTRIBUTE_PREFIX, "Another attribute…"],
  ];
}

export const AttributeKey = (): ReactNode => (
  <Input
    label="Key"
    name="key"
    required
    maxLength={128}
    hint="Of an attribute on the turn's top span or its resource, such as tenant."
  />
);

/** What was typed into `AttributeKey`, as the name of a filter or a grouping. */
export function typedAttribute({ text }: Values): string {
  const key = text("key")?.trim() ?? "";
  if (!isOwnAttribute(key)) throw invalidField("key", NOT_OWN_ATTRIBUTE);
  return ATTRIBUTE_PREFIX + key;
}
