/** Says what is wrong with a value, in words that follow its name: "is empty: give ...". */
export type Check<T> = (value: T) => string | undefined;

export function matching(pattern: RegExp, advice: string): Check<string> {
  return (value) => (pattern.test(value) ? undefined : `is ${JSON.stringify(value)}: ${advice}`);
}

/** A check that Terraform can repeat at plan, for a value that synth does not know. */
export interface PatternCheck extends Check<string> {
  /** It must mean the same to JavaScript and to Terraform. */
  readonly pattern: RegExp;
  readonly problem: string;
}

/** Unlike `matching`, it never quotes the value, which may be a password. */
export function patternCheck(pattern: RegExp, problem: string): PatternCheck {
  return Object.assign((value: string) => (pattern.test(value) ? undefined : problem), { pattern, problem });
}

export function oneOf(...allowed: string[]): Check<string> {
  return (value) => (allowed.includes(value) ? undefined : `is ${JSON.stringify(value)}: use ${allowed.join(", or ")}`);
}

export function each<T>(check: Check<T>): Check<readonly T[]> {
  return (values) => {
    const problem = values.map(check).find(Boolean);
    return problem && `has an item that ${problem}`;
  };
}

/** For attributes where the official provider's users write `""` to mean "not set". */
export function orEmpty(check: Check<string>): Check<string> {
  return (value) => (value === "" ? undefined : check(value));
}

export const notBlank = matching(/\S/, "give a value");

/** The string "false", as from an environment variable, would count as true. */
export const plainBoolean: Check<boolean> = (value) =>
  typeof value === "boolean" ? undefined : `is ${JSON.stringify(value)}: give true or false`;

export const wholeNumber: Check<number> = (value) =>
  Number.isInteger(value) && value >= 0 ? undefined : `is ${value}: give a whole number, 0 or more`;
