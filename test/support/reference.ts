import * as path from "node:path";

const referenceDirectory = process.env.KUBECREDS_REFERENCE_DIR;

/** For tests that read third-party reference files, which this repository does not hold. */
export const describeWithReference = referenceDirectory ? describe : describe.skip;
export const testWithReference = referenceDirectory ? test : test.skip;

export function referencePath(...segments: string[]) {
  return path.resolve(referenceDirectory!, ...segments);
}
