import { Fn, Precondition, TerraformLocal, Token } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { constructError } from "../../core/errors";
import { expression, literal, quoted } from "../../core/literal";
import { Rule } from "../formats/rules";

/** A rule for a value that only Terraform knows. */
export interface PlanCheck {
  readonly value: string;
  readonly pattern: RegExp;
  readonly message: string;
}

/** Refuses a known value now. For a token, returns what the plan must check instead. */
export function check(scope: IConstruct, field: string, value: string, ...rules: Rule[]): PlanCheck[] {
  if (typeof value !== "string") throw constructError(scope, `${field} is missing, or is no string.`);
  if (Token.isUnresolved(value)) {
    return rules.map(({ pattern, problem }) => ({
      value,
      pattern,
      message: `${scope.node.path}: ${field} ${problem}.`,
    }));
  }
  const broken = rules.find(({ pattern }) => !pattern.test(value));
  if (broken) throw constructError(scope, `${field} ${broken.problem}.`);
  return [];
}

/** As `check`, for a name: it is no secret, so the message shows it, and the provider checks a token. */
export function checkName(scope: IConstruct, field: string, value: string, ...rules: Rule[]): string {
  check(scope, `${field} ${JSON.stringify(value)}`, value, ...rules);
  return value;
}

export function checkChoice(scope: IConstruct, field: string, value: string | undefined, choices: string[]): void {
  if (value === undefined || choices.includes(value)) return;
  throw constructError(scope, `${field} is ${JSON.stringify(value)}. Choose one of: ${choices.join(", ")}.`);
}

/** Terraform prints the values that a failed condition names, so each condition names only a verdict. */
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
