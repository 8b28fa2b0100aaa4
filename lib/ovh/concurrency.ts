/** A value that is loaded once for all callers. A failure is not kept, so the next caller tries again. */
export class SharedPromise<T> {
  private promise?: Promise<T>;
  private loaded?: { readonly value: T };

  constructor(private readonly load: () => Promise<T>) {}

  public get(): Promise<T> {
    if (this.promise) return this.promise;
    // A load that was forgotten while it ran must not disturb the one that replaced it.
    const promise: Promise<T> = this.load().then(
      (value) => {
        if (this.promise === promise) this.loaded = { value };
        return value;
      },
      (error: unknown) => {
        if (this.promise === promise) this.forget();
        throw error;
      },
    );
    return (this.promise = promise);
  }

  public forget(): void {
    this.promise = this.loaded = undefined;
  }

  /** Forgets `stale` unless it has been replaced already, so that many callers who find it stale cause one load. */
  public forgetIf(stale: T): void {
    if (this.loaded && this.loaded.value === stale) this.forget();
  }
}

export const CALLS_AT_ONCE = 16;

/** Runs `action` for several items at a time. After an error it starts no more, and throws once the others have ended. */
export async function inParallel<T>(
  items: Iterable<T>,
  action: (item: T) => Promise<unknown>,
  atOnce = CALLS_AT_ONCE,
): Promise<void> {
  const queue = [...items].values();
  const errors: unknown[] = [];
  const work = async (): Promise<void> => {
    for (let next = queue.next(); !next.done && errors.length === 0; next = queue.next()) {
      await action(next.value).catch((error: unknown) => errors.push(error));
    }
  };
  await Promise.all(Array.from({ length: atOnce }, work));
  if (errors.length > 0) throw errors[0];
}
