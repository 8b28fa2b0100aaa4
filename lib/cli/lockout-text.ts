import { findingLines } from "../audit/report";
import { printable } from "../audit/text";
import type { ClusterEvidence, ClusterLockoutSummary, LockoutOutcome, LockoutSummary } from "../operations/lockout";
import { keyOf, type ObjectProblem } from "../operations/lockout/objects";
import { titleOf } from "../operations/pipeline/result";
import { nodesInRotation } from "../rules/nodes-in-reset";
import { changeLines, columns, counted, firstOf, sections } from "./text";

const NAMES_SHOWN = 6;
const PROBLEMS_SHOWN = 20;

export function summarizeLockout({ clusters, stacks, leftToDeploy = [], unrelated }: LockoutSummary): string {
  const afterwards = sections("Afterwards", [
    ["Deployed", [stacks.length > 0 && `${stacks.length > 1 ? "Stacks" : "Stack"} ${some(stacks)}`]],
    ["Also applied", changeLines(unrelated)],
    ["Left to you", [...leftToDeploy.map(({ command }) => `Run "${command}".`), ...leftToUser(clusters, some)]],
  ]);
  return printable([...clusters.map(summarizeCluster), afterwards].join(""));
}

function summarizeCluster(summary: ClusterLockoutSummary): string {
  const { cluster, rotation, accounts, podsToRestart, podsLeftAlone, declaredTokens, tokenSecrets } = summary;
  const holders = [...declaredTokens, ...tokenSecrets.map((secret) => `Secret ${secret}`)];
  const unlessRenewed = rotation === "left out" ? "" : ", unless the rotation renews the signing key";
  return sections(`Lockout of ${titleOf(cluster)}`, [
    ["Earlier run", earlierRunOf(summary)],
    ["Audit", summary.auditWarnings],
    ["Outage", [outageOf(summary)]],
    ["Accounts", [`${counted(accounts, "service account")} to delete and make again${unlessRenewed}.`]],
    ["Pods", [`${counted(podsToRestart, "pod")} to restart, within their disruption budgets.`, ...budgetsOf(summary)]],
    ["Left alone", firstOf(podsLeftAlone.map(podLine), NAMES_SHOWN)],
    ["New tokens", [holders.length > 0 && `Whoever uses these from outside needs the new one: ${holders.join(", ")}.`]],
    [
      "Meanwhile",
      ["Someone who is active during the run can use one credential to get another.", restrictionsOf(summary)],
    ],
  ]);
}

function earlierRunOf({ earlierRun, startedAt }: ClusterLockoutSummary): string[] {
  if (earlierRun === "resumed") {
    return [
      `This finishes the lockout that began at ${startedAt}.`,
      "If the person has had access since, run it once more.",
    ];
  }
  const repeated =
    "One is unfinished, from another machine or over a day ago. What it saved is put back, and every step is repeated.";
  return earlierRun ? [repeated] : [];
}

function budgetsOf({ blockingBudgets }: ClusterLockoutSummary): string[] {
  if (blockingBudgets.length === 0) return [];
  return [`These allow no eviction now, and would leave the lockout unfinished: ${some(blockingBudgets)}.`];
}

function outageOf({ rotation, nodes, ovh }: ClusterLockoutSummary): string {
  if (rotation === "done") return "The earlier run has rotated the CA. The API server may restart once more.";
  if (rotation === "left out") return "None for the API server. The CA stays, so client certificates will still work.";
  return `The API server is away for some minutes.${nodes > 0 ? ` ${nodesInRotation(ovh?.plan)}` : ""}`;
}

function restrictionsOf({ ovh }: ClusterLockoutSummary): string {
  const allowed = ovh?.ipRestrictions;
  if (!allowed) return "Whether IP restrictions keep them out is not known.";
  if (allowed.length === 0) return "No IP restrictions keep them out.";
  return `IP restrictions keep them out, unless they are at ${some(allowed)}.`;
}

/** What a lockout cannot do. */
function leftToUser(clusters: ClusterLockoutSummary[], list: (names: string[]) => string): string[] {
  const issuers = [...new Set(clusters.flatMap(({ ovh }) => ovh?.oidcIssuer ?? []))];
  const cloud = clusters.every(({ ovh }) => ovh) ? "OVH's" : "the cloud's";
  const passwords = clusters
    .filter(({ otherSecrets }) => otherSecrets.length > 0)
    .map(({ target, otherSecrets }) => {
      const where = clusters.length > 1 ? ` of ${target}` : "";
      return `Change the passwords in these Secrets${where}: ${list(otherSecrets)}.`;
    });
  return [
    `Remove them from ${cloud} IAM, which can fetch a new admin kubeconfig.`,
    `Remove them from ${issuers.length > 0 ? `the OIDC issuer, ${issuers.join(", ")}` : "your OIDC issuer, if you have one"}.`,
    ...passwords,
  ];
}

export function describeLockout({ clusters, credentials }: LockoutOutcome): string {
  const rows = [
    ...credentials.map(({ verdict, kind, name, reason }) => [
      verdict,
      kind === "token" ? `token of ${name}` : name,
      reason,
    ]),
    ...clusters.flatMap(sampleRows),
  ].map(([verdict, what = "", reason = ""]) => [
    verdict === "accepted" ? "STILL WORKS" : String(verdict),
    what,
    reason,
  ]);
  const lines = [
    "The old credentials, as the API server now answers them:",
    columns(rows, "  "),
    ...clusters.flatMap(describeCluster),
  ];
  return printable(lines.join("\n"));
}

/** One row for the accounts with each verdict. */
function sampleRows({ target, accounts }: ClusterEvidence): (string | undefined)[][] {
  return (["refused", "not checked", "accepted"] as const).flatMap((verdict) => {
    const found = accounts.filter((account) => account.verdict === verdict);
    const which = verdict === "refused" ? "" : some(found.map(keyOf));
    return found.length > 0
      ? [[verdict, `a token for each of ${counted(found.length, "account")} in ${target}`, which]]
      : [];
  });
}

function describeCluster(evidence: ClusterEvidence): string[] {
  const { target, signingKey, accounts, restartedPods, podsLeftAlone, tokenSecrets, updatedBaseline, findings } =
    evidence;
  const replaced = accounts.filter(({ oldUid, newUid }) => newUid && newUid !== oldUid);
  const work =
    signingKey === "renewed"
      ? "the rotation renewed the signing key, so no account had to be replaced. Restarted"
      : `replaced ${counted(replaced.length, "account")}, and restarted`;
  return [
    `In ${target}, ${work} ${counted(restartedPods.length, "pod")}.`,
    ...(tokenSecrets.length > 0 ? [`These Secrets have a new token: ${tokenSecrets.join(", ")}.`] : []),
    ...(updatedBaseline ? [`${updatedBaseline} now accepts the new tokens. Commit it.`] : []),
    ...(podsLeftAlone.length > 0
      ? ["These pods hold a dead token until you restart them, or the kubelet renews it:"]
      : []),
    ...podsLeftAlone.map((pod) => `  ${podLine(pod)}`),
    ...findings.flatMap(findingLines),
  ];
}

export function endingOfLockout(outcome: LockoutOutcome, { clusters }: LockoutSummary): string {
  const { problems = [], stacksToDeploy, manualSteps = [], isResumable } = outcome;
  const pending = stacksToDeploy.map(({ stack, reason }) => `Stack ${stack} was not deployed: ${reason}`);
  if (problems.length > 0 || isResumable) {
    const next = isResumable
      ? "Deal with that, and run the same command again. On this machine, it repeats no rotation."
      : "Someone may still have had a way in. Remove what they made, restrict the IP addresses, and run a new lockout.";
    const lines = [
      "The lockout is not finished.",
      ...firstOf(problems, PROBLEMS_SHOWN),
      ...pending,
      ...(pending.length > 0 ? manualSteps : []),
      next,
    ];
    return printable(lines.join("\n"));
  }
  const [since] = outcome.clusters.map(({ startedAt }) => startedAt).sort();
  const caveat = stacksToDeploy.length > 0 ? ", except for a deploy" : "";
  const keepsCa = clusters.some(({ rotation }) => rotation === "left out");
  const keepsConnections = outcome.clusters.some(({ connectionsEnded }) => !connectionsEnded);
  const wasResumed = clusters.some(({ earlierRun }) => earlierRun === "resumed");
  const lines = [
    `The lockout is done${caveat}: no ${keepsCa ? "" : "certificate or "}service-account token from before ${since} works.`,
    ...(wasResumed ? ["This run finished an earlier one. If anyone has left since that time, run it once more."] : []),
    ...(keepsCa ? ["Client certificates STILL WORK, the admin's among them, because the CA was kept."] : []),
    ...(keepsConnections ? ["A watch or a shell that was open STILL WORKS, until the API server restarts."] : []),
    "Left to you:",
    ...leftToUser(clusters, (names) => names.join(", ")).map((line) => `  ${line}`),
    ...stacksToDeploy.map(({ reason }) => reason),
    ...manualSteps,
    ...stacksToDeploy.map(({ command }) => `A deploy must follow: run "${command}", and not this command again.`),
  ];
  return printable(lines.join("\n"));
}

function podLine(pod: ObjectProblem): string {
  return `Pod ${keyOf(pod)}: ${pod.reason}.`;
}

function some(names: string[]): string {
  return firstOf(names, NAMES_SHOWN).join(", ");
}
