import { printable, some as someOf } from "../../audit/text";
import type { Consent } from "../deploy/approval";
import { changedOutputs, usedBy } from "../deploy/followers";
import { accessOf } from "../../operations/project/catalogue";
import { changesOf, entryOf, type ResourceChange, verbOf } from "../../operations/project/plan";
import type { Stack } from "../../operations/project/stacks";
import { columns, counted, firstOf, type Section, sections } from "../text";
import { type Kind, WIPE } from "./kinds";
import type { Losses } from "../../operations/reset/losses";
import type { Proposal } from "./proposal";

const NAMES = 4;
const LINES = 5;

/** What the user approves, on one screen. `losses` is for a wipe, or says why they could not be listed. */
export function summarize(proposal: Proposal, stacks: Stack[], consent: Consent, losses?: Losses | string): string {
  const { target, plan, nodes, unrelated } = proposal;
  const { kind, stack } = target.reset;
  const entry = entryOf(plan, target.reset);
  const [names, lines] = consent.showPlan ? [Infinity, Infinity] : [NAMES, LINES];
  const some = (items: string[]): string => someOf(items, names);
  const tokens = proposal.uses.flatMap((use) => use.tokens(kind));
  const dying = tokens.filter(({ keptBecause }) => !keptBecause).map(({ name }) => name);
  const kept = tokens.filter(({ keptBecause }) => keptBecause).map(({ name }) => name);
  const people = oidcAccessOf(proposal);
  const followers = followersOf(proposal, stacks);
  const machines = counted(nodes.length, "node") + (nodes.length === 1 ? " is" : " are");
  const fate =
    kind !== WIPE
      ? "reinstalled, one at a time"
      : entry?.change.after?.worker_nodes_policy === "delete"
        ? "deleted"
        : "reinstalled";

  return sections(`${kind === WIPE ? "Wipe" : "Rotation"} of ${target.title}, from stack ${stack.name}`, [
    ["Earlier run", [earlierRun(entry, kind)]],
    ...(losses === undefined ? [] : lossSections(losses, lines)),
    ["Outage", [`The API server is away for some minutes${nodes.length > 0 ? `, and ${machines} ${fate}` : ""}.`]],
    [
      "Loses access",
      [
        kind === WIPE ? "Every service account, and probably every admin kubeconfig." : "Every admin kubeconfig.",
        dying.length > 0 && `The tokens of ${some(dying)}.`,
      ],
    ],
    [
      "Keeps access",
      [
        kept.length > 0 && `The tokens of ${some(kept)}.`,
        people.length > 0 && `The OIDC users of ${some(people)}, once they have the new CA.`,
      ],
    ],
    ["Comes back", comingBack(proposal, consent)],
    [
      "Stacks after",
      [
        followers.length > 0 &&
          `${some(followers)}: ${consent.allStacks ? "this command deploys" : "give --all-stacks, or deploy"} them next.`,
      ],
    ],
    ["Also applied", unrelated.map((change) => `${verbOf(change)} ${change.address}`)],
    [
      "Plan",
      [
        `${counted(changesOf(plan).length, "change")}.${consent.showPlan ? "" : " --show-plan prints them, and the lists above in full."}`,
      ],
    ],
  ]);
}

/** One line for each cluster of a fleet. */
export function summarizeFleet(proposals: Proposal[], stacks: Stack[], consent: Consent): string {
  const rows = proposals.map((proposal) => {
    const { target, nodes, uses } = proposal;
    const dying = uses.flatMap((use) => use.tokens(target.reset.kind)).filter(({ keptBecause }) => !keptBecause);
    const [tokens, followers] = [dying.map(({ name }) => name), followersOf(proposal, stacks)];
    const lists = [tokens, followers].map((items) => someOf(items, 1) || "-");
    return [target.name ?? target.id, target.reset.stack.name, String(nodes.length), ...lists];
  });
  const unrelated = proposals.flatMap(({ target, unrelated: changes }) =>
    changes.map((change) => `${verbOf(change)} ${change.address} in stack ${target.reset.stack.name}`),
  );
  const table = columns([["CLUSTER", "STACK", "NODES", "TOKENS", "STACKS AFTER"], ...rows], "  ");
  return sections(`Rotation of ${counted(proposals.length, "cluster")}, one at a time\n${table}\n`, [
    ["Outage", ["Each API server is away for some minutes, and its nodes are reinstalled, one at a time."]],
    ["Loses access", ["Every admin kubeconfig, and the tokens above."]],
    ["Comes back", ["Kubernetes objects stay, and the tokens are issued anew."]],
    [
      "Stacks after",
      [
        rows.some((row) => row[4] !== "-") &&
          (consent.allStacks
            ? "This command deploys them."
            : "The command stops at the first that is needed, unless you give --all-stacks."),
      ],
    ],
    ["Also applied", [...new Set(unrelated)]],
  ]);
}

function earlierRun(entry: ResourceChange | undefined, kind: Kind): string | false {
  const stage = (entry?.change.before?.pending as { stage: string } | null | undefined)?.stage;
  if (stage === "finished")
    return `OVH has finished its ${kind.name}. This makes ANOTHER; to only catch up, deploy instead.`;
  const then = kind === WIPE ? "" : " It sends another if the CA has changed already.";
  return stage === "running" && `Its ${kind.name} is under way. This one waits for it.${then}`;
}

function lossSections(losses: Losses | string, limit: number): Section[] {
  const warning = "EVERYTHING INSIDE IS LOST, except what the stacks put back.";
  if (typeof losses === "string") return [["Lost", [warning, `What that is could not be listed: ${losses}`]]];
  const { volumes, loadBalancers, undeclared, unread } = losses;
  const listed = (items: string[]): string[] => firstOf(items.map(printable), limit);
  return [
    ["Lost", [warning]],
    ["Volumes lost", listed(volumes.map(({ name, size }) => `${size}  ${name}`))],
    ["Addresses lost", listed(loadBalancers.map((name) => `load balancer ${name}`))],
    ["In no stack", listed(undeclared)],
    ["Not listed", [unread.length > 0 && `${printable(someOf(unread, 2))} could not be read.`]],
  ];
}

function comingBack({ target, uses: [own], isAlone }: Proposal, { only }: Consent): (string | false)[] {
  const { kind } = target.reset;
  if (kind === WIPE) {
    return [`This stack's pools and settings, and its ${counted(own.contents.length, "resource")} inside the cluster.`];
  }
  if (own.reissued.length === 0) return ["Kubernetes objects stay."];
  return [
    `Kubernetes objects stay, and this stack issues ${counted(own.reissued.length, "new token")}.`,
    Boolean(only && isAlone) && "If that takes other changes, the accounts are deleted instead, until the next deploy.",
  ];
}

function oidcAccessOf({ uses }: Proposal): string[] {
  return uses.flatMap(({ stack, connections }) =>
    accessOf([stack])
      .filter(({ account, connection }) => !account && connections.some(({ path }) => path === connection))
      .map(({ path }) => path),
  );
}

function followersOf({ target: { reset }, plan, uses }: Proposal, stacks: Stack[]): string[] {
  const outputs = changedOutputs(reset.stack, [plan]);
  const affected = uses.filter((use) => use.isAffectedBy(reset.kind)).map(({ stack }) => stack);
  return stacks
    .filter((stack) => stack !== reset.stack && (affected.includes(stack) || usedBy(stack, outputs).length > 0))
    .map(({ name }) => name);
}
