import { TerraformProvider, TerraformStack } from "cdktf";
import { IConstruct } from "constructs";
import { ResourceBlock } from "../../bindings/blocks";
import { constructError } from "../../core/errors";
import { ICluster, InCluster } from "../cluster-interface";
import { ResourceOptions } from "../resource-options";
import { withAddress, resourceArguments } from "./managed-resource";
import { ClusterParts } from "./parts";

export interface ClusterReference {
  readonly serviceName?: string;
  readonly kubeId: string;
  readonly provider?: TerraformProvider;
}

/** The arguments that point a block in `scope` at `cluster`. A provider belongs to one stack. */
export function referenceTo(cluster: ICluster, scope: IConstruct): ClusterReference {
  const isSameStack = TerraformStack.of(cluster) === TerraformStack.of(scope);
  return {
    serviceName: cluster.serviceName,
    kubeId: cluster.kubeId,
    provider: isSameStack ? cluster.provider : undefined,
  };
}

export function partArguments<P extends InCluster & ResourceOptions>(
  construct: IConstruct,
  props: P,
): P & ClusterReference {
  if (!props.cluster)
    throw constructError(construct, "cluster is missing: give a Cluster, or Cluster.fromAttributes().");
  return { ...resourceArguments(construct, props), ...referenceTo(props.cluster, construct) };
}

/** Registers a resource that a wipe deletes at OVH, so that the same apply puts it back. */
export function restoredAfterWipe<R extends ResourceBlock>(
  role: "restrictions" | "setting",
  resource: R,
  props: InCluster & ResourceOptions,
): R {
  const parts = ClusterParts.of(props.cluster, resource);
  parts.add(role, withAddress(resource, props));
  parts.signal("wipe", resource, "restore_after");
  return resource;
}

/** Two resources for a setting that a cluster has once would undo each other on every apply. */
export function refuseSecond(construct: IConstruct, cluster: ICluster, type: string): void {
  const first = ClusterParts.of(cluster, construct).firstOfType(type);
  if (first) throw constructError(construct, `${cluster.node.path} already has ${first.address}. Keep only one.`);
}

/** The clusters whose code disables public networking. A plan cannot tell that to the pools of a new cluster. */
export const privateClusters = new WeakSet<ICluster>();
