import { blockOf, changesOf, type Plan, type ResourceChange, type Values, verbOf } from "../../operations/project/plan";
import type { Stack } from "../../operations/project/stacks";
import { blocksOf, Dependents } from "./dependents";
import { touchesCluster } from "./effect";

const ASKED_FOR = ["replace_because_tainted", "replace_by_request"];
const LIBRARY_PROVIDER = "terraform.kubecreds";
const CA_ATTRIBUTES = ["ca_fingerprint", "cluster_ca_certificate"];

/** What may account for the changes of a plan. Each list holds addresses. */
export interface Causes {
  /** The resources whose change the command asked for. */
  readonly requested?: string[];
  /** What gets a new value in this plan. It accounts for values that are unknown until apply. */
  readonly planned?: string[];
  /** What has a new value already. It accounts for any value that is taken from it. */
  readonly past?: string[];
  /** The resources and modules that may be made again as they were. */
  readonly lost?: string[];
  /** Whether an apply stopped halfway, so that state may have forgotten what is lost, or tainted it. */
  readonly isHalfDone?: boolean;
}

/** The changes that neither the causes nor this library's own upkeep account for. */
export function unrelatedChanges(plan: Plan, stack: Stack, causes: Causes = {}): ResourceChange[] {
  const drift = new Map(plan.resource_drift?.map(({ address, change }) => [address, change.before]));
  const changes = changesOf(plan);
  const upkeep = upkeepOf(plan, stack);
  const past = [...(causes.past ?? []), ...changedOutside(plan, stack)];
  const requested = new Set(causes.requested);
  const changed = new Dependents(plan, stack, [...past, ...requested, ...(causes.planned ?? []), ...upkeep.causes]);
  const settled = new Dependents(plan, stack, past);
  const lost = new Set([...(causes.lost ?? []), ...upkeep.replaceable]);
  const expressions = new Map(blocksOf(plan).map((block) => [block.address, block.expressions]));
  const hasCause = changes.some(({ address }) => requested.has(address) || upkeep.causes.includes(address));

  return changes.filter(
    (entry) => !requested.has(entry.address) && !upkeep.own.has(entry.address) && !isExplained(entry),
  );

  function isExplained(entry: ResourceChange): boolean {
    const { address, action_reason = "", change } = entry;
    const [block, verb] = [blockOf(entry), verbOf(entry)];
    const isTriggered = action_reason === "replace_by_triggers" && hasCause;
    if (!lost.has(block) && !changed.has(block) && !isTriggered) return false;
    if (!["create", "update", "replace"].includes(verb)) return false;
    if (ASKED_FOR.includes(action_reason) && !causes.isHalfDone) return false;

    const earlier = [change.before, drift.get(address)].filter((values) => values != null);
    if (earlier.length === 0) return Boolean(causes.isHalfDone) || upkeep.replaceable.includes(address);
    const given = expressions.get(block);
    // A plan does not say which of a module's inputs reaches which of its resources.
    if (block.startsWith("module.") && settled.feed(given)) return true;
    const own = block.startsWith("module.") ? undefined : given;
    return Object.keys(change.after ?? {}).every((key) =>
      earlier.some((values) => isKept(values[key], change.after?.[key], change.after_unknown?.[key], own?.[key])),
    );
  }

  function isKept(before: unknown, after: unknown, unknown: unknown, expression: unknown): boolean {
    const [was, is, hidden, parts] = [before, after, unknown, expression].map(fieldsOf);
    if (unknown === true || (Array.isArray(parts?.references) && settled.feed(parts))) return true;
    // Providers store an unset argument as null or as its type's empty value.
    if (!was && !is) return (before || null) === (after || null);
    return Object.keys({ ...was, ...is }).every((key) => isKept(was?.[key], is?.[key], hidden?.[key], parts?.[key]));
  }
}

/** The addresses by which a stack learns of a new CA through these connections. */
export function caSignals(connections: { readonly address?: string }[]): string[] {
  return connections.flatMap(({ address }) => (address ? CA_ATTRIBUTES.map((name) => `${address}.${name}`) : []));
}

export function kubeconfigsOf({ configuration }: Stack): string[] {
  return Object.keys(configuration.data?.ovhkube_kubeconfig ?? {}).map((name) => `data.ovhkube_kubeconfig.${name}`);
}

/** What the library changes by itself: its records of resets and connections, and the clocks that renew tokens. */
function upkeepOf(
  plan: Plan,
  { inventory, configuration }: Stack,
): { own: Set<string>; causes: string[]; replaceable: string[] } {
  const records = new Set([...inventory.resets, ...inventory.connections].flatMap(({ resources }) => resources));
  const deployed = new Set(plan.resource_changes?.filter(({ change }) => change.before).map(({ address }) => address));
  // An apply that stopped halfway leaves only a part of an account, while a new account has none.
  const accounts = inventory.accounts.filter(({ resources }) => resources.some((address) => deployed.has(address)));
  const replaceable = accounts.flatMap(({ resources }) => resources);
  const clocks = new Set(replaceable.filter((address) => address.startsWith("terraform_data.")));
  const own = new Set<string>();
  const causes: string[] = [];
  for (const entry of changesOf(plan)) {
    const { address, type, name, change } = entry;
    const isNewMarker = !change.before && configuration.resource?.[type]?.[name]?.provider === LIBRARY_PROVIDER;
    if (isNewMarker || clocks.has(address) || (records.has(address) && !touchesCluster(entry))) own.add(address);
  }
  const changing = new Set(changesOf(plan).map(({ address }) => address));
  for (const { resources } of accounts) {
    if (resources.some((address) => changing.has(address))) causes.push(...resources);
  }
  return { own, causes, replaceable };
}

/** An admin kubeconfig has a new certificate each time that it is read, and anyone may have rotated the CA. */
function changedOutside(plan: Plan, stack: Stack): string[] {
  const rotated = (plan.resource_drift ?? []).filter(
    ({ type, change }) =>
      type === "ovhkube_connection" && change.before?.ca_fingerprint !== change.after?.ca_fingerprint,
  );
  return [...kubeconfigsOf(stack), ...caSignals(rotated)];
}

function fieldsOf(value: unknown): Values | undefined {
  return typeof value === "object" && value !== null ? (value as Values) : undefined;
}
