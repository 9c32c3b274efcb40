// A policy's masks as one function, for spans and for all other text.
import { isObject } from "../lib/json.ts";
import { type PolicyStore, policyOf, type Treatment } from "./content-policy.ts";
import { PERSONAL_MASKS, patternMask } from "./personal.ts";
import { type Mask, maskEither, maskSecretField, maskWithin } from "./secrets.ts";

export interface PolicyStores {
  policies: PolicyStore;
}

export const hasOptionalMasks = ({ mask_personal, mask_patterns }: Treatment): boolean =>
  mask_personal.length + mask_patterns.length > 0;

export const secretMask = ({ mask_secrets }: Treatment): Mask => (mask_secrets ? maskSecretField : (text) => text);

export function maskOf(treatment: Treatment): Mask {
  const secrets = secretMask(treatment);
  if (!hasOptionalMasks(treatment)) return secrets;
  const masks = [
    ...treatment.mask_personal.map((kind) => PERSONAL_MASKS[kind]),
    ...treatment.mask_patterns.map(patternMask),
  ];
  const optional: Mask = (text, name) =>
    maskEither(text, (prose) => masks.reduce((masked, mask) => mask(masked, name), prose), optional);
  return (text, name) => optional(secrets(text, name), name);
}

/** The fields in which records hold people's and models' words. Elsewhere an operator's pattern could break an id. */
const WORDS = new Set(
  "input output history reference expect tool_calls error failures feedback comment correction content situation question note reason".split(
    " ",
  ),
);

/** Masks a record other than a span: secrets in all but its ids, and the rest in the fields that hold words. */
export type Masker = <T>(record: T) => T;

export function maskerOf(treatment: Treatment): Masker {
  const [secrets, all] = [secretMask(treatment), maskOf(treatment)];
  function mask(value: unknown, name: string): unknown {
    if (value === undefined || /(?:^|_)id$|^(?:agent|group|given_by)$/.test(name)) return value;
    if (WORDS.has(name)) return maskWithin(value, all);
    if (typeof value === "string") return secrets(value, name);
    if (Array.isArray(value)) return value.map((item) => mask(item, name));
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, mask(field, key)]));
  }
  return <T>(record: T): T => mask(record, "") as T;
}

export const maskerFor = async ({ policies }: PolicyStores, agent: string): Promise<Masker> =>
  maskerOf(policyOf(await policies.list(), agent));

/** Where content is dropped, feedback keeps its score and loses its words. */
export function maskFeedback<T extends { comment: string | null; correction: string | null }>(
  feedback: T,
  treatment: Treatment,
): T {
  return maskerOf(treatment)(
    treatment.content === "drop" ? { ...feedback, comment: null, correction: null } : feedback,
  );
}
