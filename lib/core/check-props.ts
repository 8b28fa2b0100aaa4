import { Fn, Precondition, TerraformLocal, Token } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { Check, PatternCheck } from "../rules/checks";
import { constructError } from "./errors";
import { expression, literal, quoted } from "./literal";

type Checks<P> = { [K in keyof P]?: Check<NonNullable<P[K]>> };

/** A check that is left for the plan, because only Terraform knows the value. */
export interface PlanCheck {
  readonly value: string;
  readonly pattern: RegExp;
  readonly message: string;
}

/** The value, unless only Terraform will know it. The provider checks those at plan. */
export function knownAtSynth<T>(value: T): T | undefined {
  return [value, ...(Array.isArray(value) ? value : [])].some((part) => Token.isUnresolved(part)) ? undefined : value;
}

/** Throws the first problem that a check finds, and otherwise returns the value. A token gets no exception. */
export function checkValue<T>(construct: IConstruct, name: string, value: T, ...checks: Check<T>[]): T {
  const problem = checks.map((check) => check(value)).find(Boolean);
  if (problem) throw constructError(construct, `${name} ${problem}.`);
  return value;
}

/** Checks each prop that is given and known at synth. */
export function checkProps<P extends object>(
  construct: IConstruct,
  props: P,
  checks: Checks<P>,
  required: (keyof P & string)[] = [],
): void {
  const missing = required.find((name) => props[name] === undefined);
  if (missing) throw constructError(construct, `${missing} is missing: give a value.`);
  for (const name of Object.keys(checks) as (keyof P & string)[]) {
    const [value, check] = [knownAtSynth(props[name]), checks[name]];
    if (value !== undefined && value !== null && check) checkValue(construct, name, value, check);
  }
}

/** Checks a string that must be given, and returns it. A token passes. */
export function checkText(construct: IConstruct, name: string, value: string, ...checks: Check<string>[]): string {
  if (typeof value !== "string") throw constructError(construct, `${name} is missing, or is no string.`);
  return Token.isUnresolved(value) ? value : checkValue(construct, name, value, ...checks);
}

/** As `checkText`, but for a token it returns the checks that the plan must make instead. */
export function checkNowOrAtPlan(
  construct: IConstruct,
  name: string,
  value: string,
  ...checks: PatternCheck[]
): PlanCheck[] {
  checkText(construct, name, value, ...checks);
  if (!Token.isUnresolved(value)) return [];
  return checks.map(({ pattern, problem }) => ({
    value,
    pattern,
    message: `${construct.node.path}: ${name} ${problem}.`,
  }));
}

/** Terraform prints the values that a failed condition names, so each condition names only a true or a false. */
export function preconditions(scope: Construct, checks: readonly PlanCheck[]): Precondition[] | undefined {
  if (checks.length === 0) return undefined;
  const verdicts = new TerraformLocal(
    scope,
    "verdicts",
    checks.map(({ value, pattern }) => Fn.can(Fn.regex(quoted(pattern.source), expression(value)))),
  );
  return checks.map(({ message }, index) => ({
    condition: Fn.element(verdicts.expression, index),
    errorMessage: literal(message),
  }));
}
