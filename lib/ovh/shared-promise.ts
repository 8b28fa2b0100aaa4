/** Loads once for all callers, but never remembers a failure. */
export class SharedPromise<T> {
  private promise?: Promise<T>;

  constructor(private readonly load: () => Promise<T>) {}

  public get(): Promise<T> {
    return (this.promise ??= this.load().catch((error: unknown) => {
      this.forget();
      throw error;
    }));
  }

  public forget(): void {
    this.promise = undefined;
  }
}
