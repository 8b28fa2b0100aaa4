import { printable } from "../../audit/text";
import { CHECK_FOUND_SOMETHING, DEPLOY_MUST_FOLLOW, ExitError } from "../../operations/project/exit";
import { columns } from "../text";
import { type Answer, type Finding, isFailure } from "../../operations/proof/verdicts";

/** A stack that has yet to catch up with a change. */
export interface Debt {
  readonly stack: string;
  readonly reason: string;
}

/** What a rotation, wipe or revocation has achieved. It holds no secret. */
export interface Outcome {
  readonly caFingerprintBefore?: string;
  readonly caFingerprintAfter?: string;
  readonly credentials: Finding[];
  /** What became of the tokens of accounts that the project does not manage. Only a rotation finds that out. */
  readonly otherTokens?: Answer;
  readonly stacksToDeploy: Debt[];
}

const OTHER_TOKENS: Record<Answer["verdict"], string> = {
  accepted:
    "Tokens of other service accounts STILL WORK, because the cluster kept its signing key. Whoever was an admin may " +
    'hold one, for any account. Run "npx kubecreds audit", and delete or recreate each account that they could use.',
  refused:
    "Tokens of other service accounts are refused, because the cluster has a new signing key. Accounts and bindings " +
    'that someone left behind are still there: "npx kubecreds audit" lists them.',
  "not checked": "Tokens of other service accounts: not checked, so assume that they still work",
};

export function describeProof({ credentials, otherTokens }: Outcome): string {
  const rows = credentials.map((finding) => [
    finding.verdict === "accepted" ? "STILL WORKS" : finding.verdict,
    finding.kind === "token" ? `token of ${finding.name}` : finding.name,
    finding.reason ?? (finding.verdict === "accepted" ? (finding.keptBecause ?? "it should be dead") : ""),
  ]);
  const others =
    otherTokens && `${OTHER_TOKENS[otherTokens.verdict]}${otherTokens.reason ? ` (${otherTokens.reason}).` : ""}`;
  const lines = ["The old credentials, as the API server now answers them:", columns(rows, "  "), others];
  return printable(lines.filter(Boolean).join("\n"));
}

/** Undefined if nothing is left to do. `done` says what was achieved, as a sentence without its full stop. */
export function shortfallOf({ credentials, stacksToDeploy }: Outcome, done: string): ExitError | undefined {
  const owing = new Set(stacksToDeploy.map(({ stack }) => stack));
  const alive = credentials.filter(isFailure);
  const unexplained = alive.filter(({ stack }) => !owing.has(stack ?? ""));
  if (alive.length === 0 && owing.size === 0) return undefined;

  const names = alive.map(({ name }) => name).join(", ");
  const lines = [
    `${done}, but ${alive.length > 0 ? `these old credentials still work: ${names}` : "not all has caught up"}.`,
  ];
  for (const { stack, reason } of stacksToDeploy) lines.push(`Stack ${stack}: ${reason}`);
  if (owing.size > 0) {
    const deploy = `npx cdktf deploy ${[...owing].join(" ")} --ignore-missing-stack-dependencies`;
    lines.push(`A deploy must follow: run "${deploy}", and not this command again.`);
  }
  if (unexplained.length > 0) {
    const advice = 'For a token, run "npx kubecreds revoke <name>". For the admin certificate, rotate again.';
    lines.push(`No deploy is known to end ${unexplained.map(({ name }) => name).join(", ")}. ${advice}`);
  }
  return new ExitError(unexplained.length > 0 ? CHECK_FOUND_SOMETHING : DEPLOY_MUST_FOLLOW, lines.join("\n"));
}

/** The last line of a command that succeeds. */
export function closingLine({ credentials }: Outcome, done: string): string {
  const unchecked = credentials.filter(({ verdict }) => verdict === "not checked").length;
  return `${done}${unchecked > 0 ? `, but ${unchecked} of the old credentials could not be checked` : ""}.`;
}
