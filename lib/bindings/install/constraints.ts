import type Satisfies from "semver/functions/satisfies";

/** Whether a version meets a Terraform constraint such as `~> 5.1, != 5.2.0`. */
export function meetsConstraint(version: string, constraint: string): boolean {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- only synth needs it
  const satisfies = require("semver/functions/satisfies") as typeof Satisfies;
  return constraint.split(",").every((clause) => {
    const [, operator = "=", operand] = /^(~>|[<>!]?=|[<>])?\s*(.*)$/s.exec(clause.trim()) ?? [];
    if (!operand) return true;
    const [major, minor = "0", ...rest] = operand.split(".");
    const bound = `${major}.${minor}.${rest.join(".") || "0"}`;
    if (operator === "!=") return !satisfies(version, bound);
    if (operator !== "~>") return satisfies(version, operator + bound);
    // `~>` lets only the last part that is written grow.
    return satisfies(version, rest.length > 0 ? `~${bound}` : `>=${bound} ${major}.x`);
  });
}
