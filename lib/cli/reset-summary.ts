import { printable, some as someOf } from "../audit/text";
import { titleOf } from "../operations/pipeline/result";
import type { ResetSummary } from "../operations/reset/summary";
import type { ChangeFlags } from "./change/command";
import { changeLines, columns, counted, firstOf, type Section, sections } from "./text";

const NAMES = 4;
const LINES = 5;

type Flags = Pick<ChangeFlags, "showPlan" | "allStacks">;

/** What the user approves, on one screen. */
export function summarizeResets(summaries: ResetSummary[], flags: Flags): string {
  const sent = summaries.filter(({ sendsReset }) => sendsReset);
  const parts = [
    ...(sent.length > 1 ? [summarizeFleet(sent, flags)] : sent.map((summary) => summarizeOne(summary, flags))),
    ...summaries.filter(({ sendsReset }) => !sendsReset).map((summary) => summarizeFinishing(summary, flags)),
  ];
  const plans = flags.showPlan ? sent.flatMap(({ plan }) => plan?.text ?? []) : [];
  return [...plans, printable(parts.join("\n"))].join("\n");
}

function summarizeOne(summary: ResetSummary, flags: Flags): string {
  const { kind, cluster, stack, nodes, tokens, oidcAccess, plan } = summary;
  const [names, lines] = flags.showPlan ? [Infinity, Infinity] : [NAMES, LINES];
  const some = (items: string[]): string => someOf(items, names);
  const kept = tokens.filter(({ keptBecause }) => keptBecause).map(({ name }) => name);
  const dying = dyingTokens(summary);
  const from = stack === undefined ? "" : `, from stack ${stack}`;

  return sections(`${kind === "wipe" ? "Wipe" : "Rotation"} of ${titleOf(cluster)}${from}`, [
    ["Earlier run", [earlierRun(summary)]],
    ...(kind === "wipe" ? lossSections(summary, lines) : []),
    [
      "Outage",
      ["The API server is away for some minutes.", nodes > 0 && `${counted(nodes, "node")}. ${summary.effectOnNodes}`],
    ],
    [
      "Loses access",
      [
        kind === "wipe" ? "Every service account, and probably every admin kubeconfig." : "Every admin kubeconfig.",
        dying.length > 0 && `The tokens of ${some(dying)}.`,
      ],
    ],
    [
      "Keeps access",
      [
        kept.length > 0 && `The tokens of ${some(kept)}.`,
        oidcAccess.length > 0 && `The OIDC users of ${some(oidcAccess)}, once they have the new CA.`,
      ],
    ],
    ["Comes back", [comingBack(summary)]],
    ["Stacks after", stacksAfter(summary.otherStacks, flags)],
    ...riskSections([summary]),
    [
      "Plan",
      [
        plan
          ? `${counted(plan.changes, "change")}.${flags.showPlan ? "" : " --show-plan prints them, and the lists above in full."}`
          : false,
      ],
    ],
  ]);
}

/** One line for each cluster. */
function summarizeFleet(summaries: ResetSummary[], { allStacks }: Flags): string {
  const rows = summaries.map((summary) => {
    const { cluster, stack = "-", nodes, otherStacks } = summary;
    const lists = [dyingTokens(summary), otherStacks].map((items) => someOf(items, 1) || "-");
    return [cluster.name ?? cluster.id, stack, String(nodes), ...lists];
  });
  const table = columns([["CLUSTER", "STACK", "NODES", "TOKENS", "STACKS AFTER"], ...rows], "  ");
  const followers = allStacks
    ? "This command deploys them."
    : "The command stops at the first that is needed, unless you give --all-stacks.";
  return sections(`Rotation of ${counted(summaries.length, "cluster")}, one at a time\n${table}\n`, [
    [
      "Outage",
      ["Each API server is away for some minutes.", ...new Set(summaries.map(({ effectOnNodes }) => effectOnNodes))],
    ],
    ["Loses access", ["Every admin kubeconfig, and the tokens above."]],
    ["Comes back", ["Kubernetes objects stay, and the tokens are issued anew."]],
    ["Stacks after", [summaries.some(({ otherStacks }) => otherStacks.length > 0) && followers]],
    ...riskSections(summaries),
  ]);
}

function summarizeFinishing(summary: ResetSummary, flags: Flags): string {
  const { cluster, otherStacks, earlierSentAt } = summary;
  const title = `An earlier rotation of ${titleOf(cluster)} is not finished. This run finishes it, and sends no other.`;
  const earlier = [
    `It was sent at ${earlierSentAt}. If it proves never to have arrived, it is sent now.`,
    "If a kubeconfig has leaked since then, run this once more afterwards.",
  ];
  return sections(title, [
    ["Earlier run", earlierSentAt ? earlier : []],
    ["Stacks after", stacksAfter(otherStacks, flags)],
    leftToUser([summary]),
  ]);
}

function leftToUser(summaries: ResetSummary[]): Section {
  const deploys = summaries.flatMap(({ leftToDeploy = [] }) => leftToDeploy.map(({ command }) => `Run "${command}".`));
  return ["Left to you", [...summaries.flatMap(({ manualSteps = [] }) => manualSteps), ...new Set(deploys)]];
}

function dyingTokens({ tokens }: ResetSummary): string[] {
  return tokens.filter(({ keptBecause }) => !keptBecause).map(({ name }) => name);
}

export function stacksAfter(stacks: string[], { allStacks, showPlan }: Flags): (string | false)[] {
  const who = allStacks ? "this command deploys" : "give --all-stacks, or deploy";
  return [stacks.length > 0 && `${someOf(stacks, showPlan ? Infinity : NAMES)}: ${who} them next.`];
}

/** These lists are never cut short, since the answer to the question consents to them. */
function riskSections(summaries: ResetSummary[]): Section[] {
  const all = <T>(pick: (summary: ResetSummary) => T[]): T[] => [...new Set(summaries.flatMap(pick))];
  const unchecked = all(({ uncheckedStacks }) => uncheckedStacks.map(({ stack }) => stack));
  const ownCredential = all(({ stacksWithOwnCredential }) => stacksWithOwnCredential);
  return [
    leftToUser(summaries),
    [
      "Not checked",
      unchecked.length === 0
        ? []
        : [
            ...all(({ uncheckedStacks }) => uncheckedStacks.map(({ reason }) => reason)),
            `The reset goes first. If ${unchecked.join(", ")} then proves broken or edited, it is left for you to deploy.`,
          ],
    ],
    [
      "Own login",
      ownCredential.map(
        (stack) => `Stack ${stack} has a credential of its own, which you may have to renew before it can be deployed.`,
      ),
    ],
    [
      "Deleted",
      [
        ...all(({ accountsToDelete }) => accountsToDelete).map(
          (path) => `The account of ${path}, since its token cannot be reissued until the next deploy.`,
        ),
        ...all(({ deletionReasons }) => deletionReasons),
      ],
    ],
    [
      "No proof",
      summaries
        .filter(({ canProve }) => !canProve)
        .map(
          ({ cluster, readError }) =>
            `The old credentials of ${titleOf(cluster)} cannot be checked: ${readError?.message}`,
        ),
    ],
    [
      "Also applied",
      [
        ...new Set(
          changeLines(summaries.flatMap(({ unrelatedChanges, actions }) => [...unrelatedChanges, ...actions])),
        ),
      ],
    ],
  ];
}

function earlierRun({ earlierStage, kind }: ResetSummary): string | false {
  if (earlierStage === "finished")
    return `OVH has finished its ${kind}. This makes ANOTHER; to only catch up, deploy instead.`;
  if (earlierStage !== "running") return false;
  return `Its ${kind} was under way. This one waits for it, or makes ANOTHER if it has ended; to only catch up, deploy instead.`;
}

function lossSections({ losses, readError }: ResetSummary, limit: number): Section[] {
  const warning = "EVERYTHING INSIDE IS LOST, except what the stacks put back.";
  if (!losses) return [["Lost", [warning, `What that is could not be listed: ${readError?.message}`]]];
  const { volumes, loadBalancers, undeclared, unread } = losses;
  const listed = (items: string[]): string[] => firstOf(items, limit);
  return [
    ["Lost", [warning]],
    ["Volumes lost", listed(volumes.map(({ name, size }) => `${size}  ${name}`))],
    ["Addresses lost", listed(loadBalancers.map((name) => `load balancer ${name}`))],
    ["In no stack", listed(undeclared)],
    ["Not listed", [unread.length > 0 && `${someOf(unread, 2)} could not be read.`]],
  ];
}

function comingBack({ kind, restored, accountsToDelete }: ResetSummary): string {
  if (kind === "wipe")
    return `This stack's pools and settings, and its ${counted(restored, "resource")} inside the cluster.`;
  const issuesTokens = restored > 0 && accountsToDelete.length === 0;
  return `Kubernetes objects stay${issuesTokens ? `, and this stack issues ${counted(restored, "new token")}` : ""}.`;
}
