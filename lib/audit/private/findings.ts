import { familyOf, kindNamed } from "../kinds";
import { byKey, type Identity, keyOf, type LiveEntry, type Verdict } from "../model";
import { nameOf, some, word } from "../text";
import { type RbacIndex, roleOf } from "./rbac-index";
import { addOnsAmong } from "./add-ons";
import { factsOf } from "./differences";
import { at, listOf } from "../fields";
import { type ClusterIndex, differencesFrom } from "./verdicts";
import { type CommandContext, type Remedy, remedyFor } from "./remedies";
import { type Rights, rightsOf } from "./rights";
import { imagesOf } from "./workloads";

const DETAILS_SHOWN = 12;

export interface Finding extends Identity, Remedy {
  readonly problem: "unknown" | "changed" | "missing" | "unchecked";
  /** Why it could not be checked. */
  readonly reason?: string;
  /** Whether it is named as one of OVH's add-ons is, which proves nothing. */
  readonly looksLikeAddOn?: boolean;
  /** What expects something else of it, unless it is unknown. */
  readonly source?: string;
  /** Phrases that follow its name. */
  readonly details: string[];
}

export function findingsOf(verdicts: Verdict[], cluster: ClusterIndex, commandContext: CommandContext): Finding[] {
  const order = ({ kind }: Identity): number => kindNamed(kind)?.order ?? 0;
  const addOns = addOnsAmong(cluster.entries);
  return verdicts
    .filter(({ status }) => status === "unexplained")
    .sort((a, b) => order(a) - order(b) || byKey(a, b))
    .map((verdict): Finding => {
      const { kind, namespace, name, expected, owned, uncheckedReason } = verdict;
      // A change to a declared object, a default or an owner's Pod is an ordinary finding, whatever its name.
      const isUndeclared = expected ? expected.status === "accepted" : !owned;
      const looksLikeAddOn = !uncheckedReason && isUndeclared && addOns.has(keyOf(verdict));
      return {
        kind,
        namespace,
        name,
        problem: problemOf(verdict),
        source: expected?.source ?? (owned && `its owner, ${owned.owner}`),
        details: firstOf(detailsOf(verdict, cluster)),
        ...(uncheckedReason && { reason: uncheckedReason }),
        ...(looksLikeAddOn && { looksLikeAddOn }),
        ...remedyFor(verdict, looksLikeAddOn, commandContext),
      };
    });
}

function problemOf({ live, expected, owned, uncheckedReason }: Verdict): Finding["problem"] {
  if (uncheckedReason) return "unchecked";
  if (!live) return "missing";
  return expected || owned ? "changed" : "unknown";
}

function detailsOf({ live, expected, owned }: Verdict, cluster: ClusterIndex): Iterable<string> {
  if (!live) return [];
  return expected ? differencesFrom(live, expected, cluster) : (owned?.differences ?? effectsOf(live, cluster));
}

function firstOf(phrases: Iterable<string>): string[] {
  const first: string[] = [];
  for (const phrase of phrases) {
    if (first.length === DETAILS_SHOWN) return [...first, "and more"];
    // A short password could be guessed from its digest, and reports end up in CI logs.
    first.push(phrase.replace(/ digest:[0-9a-f]{32}$/, " (value not shown)"));
  }
  return first;
}

export function placeOf(namespace: string | undefined): string {
  return namespace ? `in namespace ${word(namespace)}` : "in the whole cluster";
}

function marked({ leadsToAdmin }: Rights): string[] {
  return leadsToAdmin.length > 0 ? [`leads to admin: ${leadsToAdmin.join(", ")}`] : [];
}

function accountOf(namespace: string | undefined, name: string, rbac: RbacIndex): string {
  const account = nameOf({ kind: "ServiceAccount", namespace, name });
  const strongest = rbac.strongestOf(namespace, name);
  const ways = strongest?.rights.leadsToAdmin.join(", ");
  return ways ? `${account}, which ${ways} ${placeOf(strongest?.binding.namespace)}` : account;
}

function effectsOf(live: LiveEntry, { rbac, aggregation }: ClusterIndex): string[] {
  const { kind, namespace, name, content } = live;
  const words = (value: unknown): string => some(listOf<string>(value).map(String).map(word), 4);
  switch (familyOf(live)) {
    case "binding": {
      const rights = rbac.rightsOf(live);
      const subjects = some(content.subjects?.map(nameOf) ?? ["nobody"], 8);
      return [`gives ${nameOf(roleOf(live))} to ${subjects}`, `lets them ${rights.words}`, ...marked(rights)];
    }
    case "role": {
      const rights = rightsOf(content.rules ?? [], !namespace);
      const aggregated =
        kind === "ClusterRole" && aggregation.isAggregated(name) ? ["adds its rules to other roles"] : [];
      const own = content.aggregationRule ? "gathers the rules of other roles" : `lets its holders ${rights.words}`;
      return [own, ...aggregated, ...marked(rights)];
    }
    case "secret":
      if (content.bootstrapToken)
        return [`holds a bootstrap token, for the groups ${word(String(content.groups ?? ""))}`];
      return listOf<string>(content.tokenOf).map(
        (account) => `holds a token of ${accountOf(namespace, account, rbac)}`,
      );
    case "account":
      return ["honours every token that was requested for it, until it is deleted"];
    case "certificate":
      return [`was granted a client certificate${content.issuedTo ? ` for ${words(content.issuedTo)}` : ""}`];
    case "workload":
      return [
        `runs ${words(imagesOf(live.object))} as ${accountOf(namespace, String(content.runsAs), rbac)}`,
        ...(content.nodeAccess ? [`reaches into its node: ${words(content.nodeAccess)}`] : []),
      ];
    case "admission":
      if (!content.webhooks) return ["decides what requests may do"];
      return listOf(content.webhooks).map(
        ({ clientConfig }) => `sends requests to ${factsOf(at(clientConfig)).join(", ")}`,
      );
    default:
      return factsOf(content).map((fact) => `has ${fact}`);
  }
}
