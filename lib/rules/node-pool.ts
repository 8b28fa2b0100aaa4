import { matching, oneOf } from "./checks";

export const MAX_POOL_NAME_LENGTH = 51;

export const poolNameProblem = matching(
  new RegExp(`^[a-z0-9]([a-z0-9-]{0,${MAX_POOL_NAME_LENGTH - 2}}[a-z0-9])?$`),
  `use up to ${MAX_POOL_NAME_LENGTH} lower-case letters, digits and "-", with no "-" at either end`,
);
export const flavorProblem = matching(/^[\w.-]+$/, 'give a flavor, such as "b3-8"');
export const taintEffectProblem = oneOf("NoSchedule", "PreferNoSchedule", "NoExecute");

/** Takes the minimum, desired and maximum size in that order, under the names that the user wrote. */
export function sizeOrderProblem(sizes: Record<string, number | null | undefined>): string | undefined {
  const given = Object.entries(sizes).filter((entry): entry is [string, number] => typeof entry[1] === "number");
  const index = given.findIndex(([, size], at) => at > 0 && size < given[at - 1][1]);
  if (index < 0) return undefined;
  const [[lowerName, lower], [upperName, upper]] = [given[index - 1], given[index]];
  return `${lowerName} (${lower}) is above ${upperName} (${upper}): keep ${Object.keys(sizes).join(" <= ")}`;
}
