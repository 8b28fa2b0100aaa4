import { IResolvable } from "cdktf";
import { Construct } from "constructs";
import { DataOvhKubeNodePoolNodes } from "../bindings/generated/data-node-pool-nodes";
import { OvhKubeNodePool, OvhKubeNodePoolSettings } from "../bindings/generated/node-pool";
import { keptIdOf, named } from "../core/naming";
import { wholeNumber } from "../rules/checks";
import { flavorProblem, poolNameProblem, sizeOrderProblem } from "../rules/node-pool";
import { ICluster, InCluster } from "./cluster-interface";
import { checkProps, knownAtSynth } from "../core/check-props";
import { partArguments, privateClusters, referenceTo, restoredAfterWipe } from "./private/cluster-part";
import { constructError } from "../core/errors";
import { resumable } from "./private/managed-resource";
import { ResourceOptions } from "./resource-options";

export interface NodePoolOptions extends OvhKubeNodePoolSettings, ResourceOptions {
  /**
   * The pool's name. If you give one, change it along with the flavor, as the new pool comes up beside the old.
   * @default - the construct's id, with a suffix once the pool has been replaced
   */
  readonly name?: string;
}

export interface NodePoolProps extends NodePoolOptions, InCluster {}

/** A pool of nodes. A change of flavor, zone or billing brings up a new pool before the old one goes. */
export class NodePool extends Construct {
  /** The low-level resource, as an escape hatch. */
  public readonly resource: OvhKubeNodePool;
  /** What Terraform calls it. */
  public readonly address: string;
  private readonly cluster: ICluster;
  private nodesData?: DataOvhKubeNodePoolNodes;

  constructor(scope: Construct, id: string, props: NodePoolProps) {
    super(scope, id);
    checkPool(this, props);
    const resource = new OvhKubeNodePool(this, "Default", {
      ...partArguments(this, props),
      namePrefix: props.name === undefined ? keptIdOf(this) : undefined,
      region: props.cluster.region,
    });
    this.resource = resumable(restoredAfterWipe("setting", resource, props), "name_prefix", "import_as");
    resource.addOverride("import_as", resource.address);
    this.address = resource.address;
    this.cluster = props.cluster;
  }

  /** The pool's nodes, as the `ovhkube_node_pool_nodes` data source lists them. */
  public get nodes(): IResolvable {
    const config = { ...referenceTo(this.cluster, this), name: this.resource.name };
    this.nodesData ??= named(new DataOvhKubeNodePoolNodes(this, "Nodes", config));
    return this.nodesData.nodes;
  }
}

function checkPool(pool: Construct, props: NodePoolProps): void {
  const sizes = { minNodes: wholeNumber, desiredNodes: wholeNumber, maxNodes: wholeNumber };
  const checks = { name: poolNameProblem, flavorName: flavorProblem, ...sizes };
  checkProps(pool, { ...props, name: props.name ?? keptIdOf(pool) }, checks, ["flavorName"]);
  const problem = sizeOrderProblem({
    minNodes: knownAtSynth(props.minNodes),
    desiredNodes: knownAtSynth(props.desiredNodes),
    maxNodes: knownAtSynth(props.maxNodes),
  });
  if (problem) throw constructError(pool, `${problem}.`);
  if (props.attachFloatingIps?.enabled === true && privateClusters.has(props.cluster)) {
    throw constructError(pool, "attachFloatingIps is on, but the cluster has disablePublicNetworking. Leave one out.");
  }
}
