/** The images whose containers exit with an error, in every cluster of one emulator. */
export class FailingImages {
  private current: readonly string[] = [];

  constructor(private readonly runsWorkloads: boolean) {}

  get names(): readonly string[] {
    return this.current;
  }

  set names(names: readonly string[]) {
    if (!Array.isArray(names) || !names.every((name) => typeof name === "string" && /^\S+$/.test(name))) {
      throw new Error(`The failing images must be a list such as ["shop/web:2"], not ${JSON.stringify(names)}.`);
    }
    if (names.length > 0 && !this.runsWorkloads) {
      throw new Error(
        "No image can fail, because this emulator runs no workloads. Leave control planes and workloads on.",
      );
    }
    this.current = Object.freeze([...names]);
  }

  /** A name with no tag stands for all its tags, and one with no digest for all its digests. */
  includes(image: string): boolean {
    const withoutDigest = image.split("@")[0];
    const withoutTag = withoutDigest.replace(/:[^:/]+$/, "");
    return [image, withoutDigest, withoutTag].some((name) => this.current.includes(name));
  }
}
