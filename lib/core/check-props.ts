import { Token } from "cdktf";
import { IConstruct } from "constructs";
import { Check } from "../rules/checks";
import { constructError } from "./errors";

type Checks<P> = { [K in keyof P]?: Check<NonNullable<P[K]>> };

/** The value, unless only Terraform will know it. The provider checks those at plan. */
export function knownAtSynth<T>(value: T): T | undefined {
  return [value, ...(Array.isArray(value) ? value : [])].some((part) => Token.isUnresolved(part)) ? undefined : value;
}

export function checkProps<P extends object>(
  construct: IConstruct,
  props: P,
  checks: Checks<P>,
  required: (keyof P & string)[] = [],
): void {
  const missing = required.find((name) => props[name] === undefined);
  if (missing) throw constructError(construct, `${missing} is missing: give a value.`);
  for (const name of Object.keys(checks) as (keyof P & string)[]) {
    const value = knownAtSynth(props[name]);
    const problem = value !== undefined && value !== null && checks[name]?.(value);
    if (problem) throw constructError(construct, `${name} ${problem}.`);
  }
}
