/** Says what is wrong with a value, in words that follow its name: "is empty: give ...". */
export type Check<T> = (value: T) => string | undefined;

export function matching(pattern: RegExp, advice: string): Check<string> {
  return (value) => (pattern.test(value) ? undefined : `is ${JSON.stringify(value)}: ${advice}`);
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

export const wholeNumber: Check<number> = (value) =>
  Number.isInteger(value) && value >= 0 ? undefined : `is ${value}: give a whole number, 0 or more`;
