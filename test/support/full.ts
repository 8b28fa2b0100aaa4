/** Whether this is `npm run test:full`, which adds repeats on other engines and versions, and long variants. */
export const isFullRun = process.env.KUBECREDS_TEST_FULL === "1";

/** The given cases in a full run, and none otherwise: `describe.each(["3.0", ...inFullRun("2.38")])`. */
export const inFullRun = <T>(...cases: T[]): T[] => (isFullRun ? cases : []);

/** For `describe.each`: Terraform, and in a full run OpenTofu too. */
export const testedEngines = ["terraform" as const, ...inFullRun("tofu" as const)];

export const describeInFullRun = isFullRun ? describe : describe.skip;
export const testInFullRun = isFullRun ? test : test.skip;
