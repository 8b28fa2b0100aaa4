import { printable } from "../../audit/text";
import { type TargetResult, unexplainedSurvivors } from "../../operations/pipeline/result";
import { type Answer, isFailure } from "../../operations/proof/verdicts";
import { shellWord } from "../../rules/shell";
import { columns } from "../text";

const OTHER_TOKENS: Record<Answer["verdict"], string> = {
  accepted:
    "Tokens of other service accounts STILL WORK, because the cluster kept its signing key. Whoever was an admin may " +
    'hold one, for any account. To end those too, run "npx kubecreds lockout".',
  refused:
    "Tokens of other service accounts are refused, because the cluster has a new signing key. Accounts and bindings " +
    'that someone left behind are still there: "npx kubecreds audit" lists them.',
  "not checked":
    'Tokens of other service accounts: not checked, so assume that they work until "npx kubecreds lockout"',
};

/** `source` has the arguments with which another command finds the same cluster. */
export function describeProof({ credentials = [], otherTokens }: Partial<TargetResult>, source: string[] = []): string {
  const rows = credentials.map((credential) => [
    credential.verdict === "accepted" ? "STILL WORKS" : credential.verdict,
    credential.kind === "token" ? `token of ${credential.name}` : credential.name,
    credential.reason ?? (credential.verdict === "accepted" ? (credential.keptBecause ?? "it should be dead") : ""),
  ]);
  const others =
    otherTokens && `${OTHER_TOKENS[otherTokens.verdict]}${otherTokens.reason ? ` (${otherTokens.reason}).` : ""}`;
  const lines = [
    "The old credentials, as the API server now answers them:",
    columns(rows, "  "),
    others && withArguments(others, source),
  ];
  return printable(lines.filter(Boolean).join("\n"));
}

/** The last words on a target: what was `achieved`, what is left, and what to run next. */
export function describeEnding(
  { credentials = [], stacksToDeploy = [], problems = [], manualSteps = [] }: Partial<TargetResult>,
  achieved: string,
  source: string[] = [],
): string {
  const alive = credentials.filter(isFailure);
  if (alive.length === 0 && stacksToDeploy.length === 0 && problems.length === 0) {
    const unchecked = credentials.filter(({ verdict }) => verdict === "not checked").length;
    const caveat = unchecked > 0 ? `, but ${unchecked} of the old credentials could not be checked` : "";
    return printable([`${achieved}${caveat}.`, ...manualSteps].join("\n"));
  }

  const namesOf = (some: { name: string }[]): string => some.map(({ name }) => name).join(", ");
  const lines = [
    `${achieved}, but ${alive.length > 0 ? `these old credentials still work: ${namesOf(alive)}` : "not all has caught up"}.`,
    ...problems,
    ...stacksToDeploy.map(({ stack, reason }) => (stack ? `Stack ${stack}: ${reason}` : reason)),
    ...manualSteps,
  ];
  if (stacksToDeploy.length > 0) {
    const names = stacksToDeploy.map(({ stack }) => shellWord(stack)).join(" ");
    const [{ command: own, cdkProgram = "cdktf" }] = stacksToDeploy;
    const command = own ?? `npx ${cdkProgram} deploy ${names} --ignore-missing-stack-dependencies`;
    lines.push(`A deploy must follow: run "${command}", and not this command again.`);
  }
  const unexplained = unexplainedSurvivors({ credentials, stacksToDeploy });
  if (unexplained.length > 0) {
    const forToken =
      source.length > 0 ? withArguments('"npx kubecreds lockout"', source) : '"npx kubecreds revoke <name>"';
    const advice = `For a token, run ${forToken}. For the admin certificate, rotate again.`;
    lines.push(`No deploy is known to end ${namesOf(unexplained)}. ${advice}`);
  }
  return printable(lines.join("\n"));
}

/** Adds `words` to each quoted `lockout` or `audit` command. */
function withArguments(text: string, words: string[]): string {
  return text.replace(/kubecreds (lockout|audit)(?=")/g, (command) => [command, ...words.map(shellWord)].join(" "));
}
