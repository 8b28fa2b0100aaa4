import { InterruptedError, messageOf } from "./errors";

/** A value that concurrent calls fetch once, and replace once when they all find it stale. */
export class Shared<T extends object> {
  private pending?: Promise<T>;
  private current?: T;

  constructor(
    private readonly purpose: string,
    private readonly fetch: () => Promise<T>,
  ) {}

  get(): Promise<T> {
    return (this.pending ??= this.fetch().then(
      (value) => (this.current = value),
      (error: unknown) => {
        this.pending = undefined;
        if (error instanceof InterruptedError) throw error;
        // A plain error, so that a 404 or a 409 here is not taken for the answer to the call that needed the value.
        throw new Error(`Cannot ${this.purpose}: ${messageOf(error)}`, { cause: error });
      },
    ));
  }

  discard(stale: T): void {
    if (stale === this.current) this.pending = this.current = undefined;
  }
}
