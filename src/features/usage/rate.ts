/** Exporters send what they have gathered every few seconds, all at once. */
const BURST_SECONDS = 10;

/** A token bucket that can go into debt, since an export's size is known only once it was let in. */
export class Rate {
  /** When all that was taken will have been earned. */
  #paidAt = 0;
  #perSecond: number | null = null;

  /** A new rate forgives the old one's debt. */
  set(perSecond: number | null): void {
    if (perSecond !== this.#perSecond) [this.#perSecond, this.#paidAt] = [perSecond, 0];
  }

  get perSecond(): number | null {
    return this.#perSecond;
  }

  take(count: number): void {
    if (this.#perSecond) this.#paidAt = Math.max(this.#paidAt, Date.now()) + (1000 * count) / this.#perSecond;
  }

  /** Zero or less when more may come now. */
  get waitMs(): number {
    return this.#paidAt - Date.now() - 1000 * BURST_SECONDS;
  }
}
