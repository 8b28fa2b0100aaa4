import { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { ActionBlock, ResourceBlock } from "../../bindings/blocks";
import { OvhKubeResetWitness } from "../../bindings/generated/reset-witness";
import { listReset } from "../../core/inventory";
import { literal } from "../../core/literal";
import { named } from "../../core/naming";
import { addressOf } from "../../core/references";
import { ResetProps } from "../reset-props";
import { ResourceOptions } from "../resource-options";
import { referenceTo } from "./cluster-part";
import { withAddress, resumable } from "./managed-resource";
import { ClusterParts } from "./parts";

type Kind = "rotation" | "wipe";

/** Puts a guard before a reset and a witness after it, and gives the three their place in the cluster's order. */
export function wireReset(scope: Construct, kind: Kind, reset: ResourceBlock, props: ResetProps): void {
  // These count only in a creation. `skip` is in the state of older releases.
  resumable(
    withAddress(reset, props),
    "skip",
    "witnessed",
    "moved_from",
    ...(kind === "rotation" ? ["declared_at"] : []),
  );
  reset.addOverride("guard_key", reset.address);
  reset.addOverride("witnessed", true);
  if (props.movedFrom) reset.addOverride("moved_from", literal(props.movedFrom));

  const guard = guardOf(scope, props);
  reset.dependsOn = [...(reset.dependsOn ?? []), addressOf(guard)];
  const parts = ClusterParts.of(props.cluster, scope);
  parts.order(kind, guard);
  parts.add(kind, { address: reset.address, witness: witnessOf(scope, kind, reset, props).address });
  listReset(scope, kind, reset, props.cluster);
}

/**
 * Terraform saves state when a resource has changed. The guard changes with the triggers, so that what refresh has just
 * found, such as the IP restrictions, is saved before the reset is sent, and outlives a run that is killed.
 */
function guardOf(scope: Construct, { cluster, triggers, dependsOn }: ResetProps): TerraformResource {
  const guard = named(new TerraformResource(scope, "Guard", { terraformResourceType: "terraform_data", dependsOn }));
  guard.addOverride("input", literal(triggers));
  guard.addOverride("triggers_replace", [cluster.serviceName ?? "", cluster.kubeId]);
  return guard;
}

function witnessOf(scope: Construct, kind: Kind, reset: ResourceBlock, props: ResetProps): OvhKubeResetWitness {
  const { address } = reset;
  const timeouts = literal(props.timeouts);
  const config = { ...referenceTo(props.cluster, scope), kind, guardKey: address, timeouts };
  const witness = named(new OvhKubeResetWitness(scope, "Witness", config));
  const record = kind === "rotation" ? "declaration_id" : "settled_triggers";
  witness.addOverride("own_address", witness.address);
  witness.addOverride("after_reset", `\${${address}.reset_id}`);
  witness.addOverride(record, `\${${address}.${record}}`);
  return witness;
}

export function actionArguments<P extends ResourceOptions>(given: P): P & { timeout?: string } {
  return { ...given, timeout: given.timeouts?.create ?? given.timeouts?.default };
}

/** Names the action after its resource, and gives its address. */
export function actionOf(reset: ResourceBlock, action: ActionBlock): string {
  action.overrideLogicalId(reset.friendlyUniqueId);
  return action.address;
}
