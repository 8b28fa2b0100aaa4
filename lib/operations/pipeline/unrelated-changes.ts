import type { AccountEntry } from "../../core/inventory-format";
import type { PlannedChange } from "../errors";
import {
  blockOf,
  changesOf,
  describeActions,
  describeChange,
  type Plan,
  type ResourceChange,
  type Values,
  verbOf,
} from "../project/plan";
import { dependentsOf } from "../project/references";
import type { Stack } from "../project/stacks";
import { changesNothing, clusterCredentialsIn, onlySwapsCredentials } from "./credential-changes";

/** The provider of the library's own `terraform_data` records. */
const RECORD_PROVIDER = "terraform.kubecreds";
const RECORD_TYPES = /^(terraform_data|ovhkube_(connection|kubeconfig_reset|reset|reset_witness))$/;
const ACCOUNT_TYPES = /^(terraform_data|kubernetes_(service_account|secret|token_request)_v1)$/;
const KEEPS_RESOURCE = ["create", "update", "replace"];

export interface CheckContext {
  /** The current CAs of the run's clusters, as `credentialsIn` gives them. */
  readonly clusterCredentials: string[];
  /** Whether another stack reads this output. */
  isRead(output: string): boolean;
}

/**
 * The changes of a plan that somebody must review. That is all of them, except the library's own records, the reissue of
 * a deployed account's token, and the delivery of a credential that has been reissued already.
 */
export function unrelatedChanges(plan: Plan, stack: Stack, context: CheckContext): PlannedChange[] {
  const { resets, connections, accounts } = stack.inventory;
  const deployed = new Set(plan.resource_changes?.filter(({ change }) => change.before).map(({ address }) => address));
  // An apply that stopped halfway leaves a part of a construct, while a new construct has none.
  const isDeployed = ({ resources }: { resources: string[] }): boolean => resources.some((part) => deployed.has(part));
  const records = new Set([...resets.filter(isDeployed), ...connections].flatMap(({ resources }) => resources));
  const accountOf = new Map(accounts.filter(isDeployed).flatMap((each) => each.resources.map((part) => [part, each])));
  const expressions = new Map(
    plan.configuration?.root_module.resources?.map((each) => [each.address, each.expressions ?? {}]),
  );
  const current = new Set([...context.clusterCredentials, ...clusterCredentialsIn(plan)]);

  const needsNoReview = (entry: ResourceChange): boolean => {
    const { address, type, name, change, action_reason } = entry;
    const isMovedOrImported = entry.previous_address !== undefined || change.importing !== undefined;
    if (!KEEPS_RESOURCE.includes(verbOf(entry)) || isMovedOrImported) return false;
    const isNewRecord = !change.before && stack.configuration.resource?.[type]?.[name]?.provider === RECORD_PROVIDER;
    // The types leave out what a user has declared in the scope of one of our constructs.
    if (isNewRecord || (records.has(address) && RECORD_TYPES.test(type))) return !changesCluster(entry);
    const account = accountOf.get(address);
    if (account && ACCOUNT_TYPES.test(type)) return reissuesToken(entry, account);
    if (!change.before || action_reason === "replace_because_tainted") return false;
    // Within a module, any unknown value may be one that the code sets.
    const configured = expressions.get(blockOf(entry)) ?? true;
    return onlySwapsCredentials(change, configured, current) || onlyRestores(entry, configured);
  };
  // Another stack would take up an output's new value in the deploy that follows.
  const outputs = Object.entries(plan.output_changes ?? {}).filter(([name, change]) => {
    const isChanged = ["update", "delete"].includes(change.actions[0]);
    return isChanged && context.isRead(name) && !onlySwapsCredentials(change, true, current);
  });
  return [
    ...changesOf(plan)
      .filter((entry) => !needsNoReview(entry))
      .map((entry) => describeChange(stack, entry)),
    ...outputs.map(([name, { actions }]) => ({ stack: stack.name, address: `output.${name}`, action: actions[0] })),
    ...describeActions(stack, plan.action_invocations),
  ];
}

/** After a wipe that was applied by itself, each pool and setting has yet to take its id as `restore_after`. */
function onlyRestores({ type, change }: ResourceChange, configured: unknown): boolean {
  if (!type.startsWith("ovhkube_") || change.before?.restore_after === change.after?.restore_after) return false;
  const before = { ...change.before, restore_after: change.after?.restore_after };
  return changesNothing({ ...change, before }, configured);
}

function changesCluster({ change: { before, after } }: ResourceChange): boolean {
  return Boolean(before?.kube_id && after?.kube_id) && before?.kube_id !== after?.kube_id;
}

/** An edit of the account's name, its namespace or its token's lifetime is more than a reissue. */
function reissuesToken(entry: ResourceChange, account: AccountEntry): boolean {
  if (entry.address === account.address && verbOf(entry) === "update") return false;
  const [before, after] = [entry.change.before, entry.change.after].map(settingsOf);
  return after.every((value, index) => !value || !before[index] || value === before[index]);
}

function settingsOf(values: Values | null): unknown[] {
  const [metadata, spec] = [values?.metadata, values?.spec].map((block) => (block as Values[] | undefined)?.[0]);
  return [metadata?.name, metadata?.namespace, spec?.expiration_seconds];
}

/**
 * The changes that would be gone after an apply. What takes its value from an admin kubeconfig changes in every plan, and
 * an expiring token may come due at any moment.
 */
export function lastingChanges(plan: Plan, stack: Stack): ResourceChange[] {
  const changes = changesOf(plan);
  const isRenewal = ({ type, action_reason, change }: ResourceChange): boolean =>
    type === "terraform_data" && action_reason === "replace_because_cannot_update" && change.before !== null;
  const accountParts = new Set(stack.inventory.accounts.flatMap(({ resources }) => resources));
  const renewed = changes.filter((entry) => isRenewal(entry) && accountParts.has(entry.address)).map(blockOf);
  const recurring = new Set([...renewed, ...dependentsOf(stack, [...renewed, ...adminKubeconfigsOf(stack)])]);
  return changes.filter((entry) => !entry.change.before || !recurring.has(blockOf(entry)));
}

export function adminKubeconfigsOf({ configuration }: Stack): string[] {
  return Object.keys(configuration.data?.ovhkube_kubeconfig ?? {}).map((name) => `data.ovhkube_kubeconfig.${name}`);
}
