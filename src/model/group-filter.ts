/** The filter that narrows any other to one group of turns. A null key stands for the turns without a value. */
export const groupFilter = <By extends string>(by: By, key: string | null): { missing?: By } =>
  key === null ? { missing: by } : { [by]: key };
