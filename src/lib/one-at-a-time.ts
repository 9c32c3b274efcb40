export type Queue = <T>(work: () => Promise<T>) => Promise<T>;

const ignore = (): void => {};

/** Each piece of work starts once the one before has ended, well or not. */
export function oneAtATime(): Queue {
  let last = Promise.resolve();
  return (work) => {
    const done = last.then(work);
    last = done.then(ignore, ignore);
    return done;
  };
}
