/** What the provider tells the `kubecreds` command through Terraform. The wording beside a code may change. */
export const REASONS = [
  "api-server-down",
  "wipe-not-allowed",
  "trigger-refused",
  "fires",
  "may-fire",
  "resumes",
  "held-back",
  "restores-access",
  // How an apply ended.
  "not-carried-out",
  "unfinished",
  "failed",
  "overtaken",
] as const;

export type Reason = (typeof REASONS)[number];

/** A diagnostic's summary with its code. Terraform wraps the detail, but never the summary. */
export function coded(summary: string, reason: Reason): string {
  return `${summary} [kubecreds:${reason}]`;
}

export function reasonsIn(terraformOutput: string): Reason[] {
  return REASONS.filter((reason) => terraformOutput.includes(coded("", reason)));
}
