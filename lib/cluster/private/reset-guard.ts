import { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { ResourceBlock, addressOf } from "../../bindings/blocks";
import { ResetProps } from "../reset-props";
import { placed, resumable } from "./managed-resource";
import { listReset } from "../../core/inventory";
import { named } from "../../core/naming";
import { ClusterParts } from "./parts";

/**
 * Keeps a reset from firing merely because it is new. The guard records the time of the plan that created it, and a
 * taint leaves the guard alone: so a reset that is created in that same plan is new, and any later one is meant.
 * Gives the expression for that time.
 */
export function guardReset(
  scope: Construct,
  role: "rotation" | "wipe",
  reset: ResourceBlock,
  props: ResetProps,
): string {
  const guard = named(
    new TerraformResource(scope, "Guard", {
      terraformResourceType: "terraform_data",
      dependsOn: props.dependsOn,
      lifecycle: { ignoreChanges: ["input"] },
    }),
  );
  guard.addOverride("input", "${plantimestamp()}");
  guard.addOverride("triggers_replace", [props.cluster.serviceName ?? "", props.cluster.kubeId]);
  const declaredAt = `${addressOf(guard)}.input`;

  resumable(placed(reset, props), "skip");
  reset.addOverride("skip", `\${${declaredAt} == plantimestamp()}`);
  reset.addOverride("guard_key", reset.address);

  // With the same dependencies, a failure before them leaves neither behind.
  const parts = ClusterParts.of(props.cluster, scope);
  parts.order(role, guard);
  parts.add(role, reset);
  listReset(scope, role, reset, props.cluster);
  return `\${${declaredAt}}`;
}
