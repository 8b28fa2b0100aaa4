// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface DataOvhKubeNodePoolConfig extends cdktf.TerraformMetaArguments {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** The cluster's id. */
  readonly kubeId: string;
  /** The pool's name. */
  readonly name: string;
}

const type: blocks.BlockType = { name: "ovhkube_node_pool", layout: { serviceName: true, kubeId: true, name: true } };

/** `ovhkube_node_pool`: A node pool, found by name. */
export class DataOvhKubeNodePool extends blocks.DataBlock {
  constructor(scope: Construct, id: string, config: DataOvhKubeNodePoolConfig) {
    super(scope, id, type, config);
  }

  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  public get serviceName(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("service_name"));
  }

  /** The cluster's id. */
  public get kubeId(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("kube_id"));
  }

  /** The pool's name. */
  public get name(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("name"));
  }

  /** The nodes' flavor, such as `b3-8`. */
  public get flavorName(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("flavor_name"));
  }

  /** Whether each node runs on another hypervisor. OVH's default: false. */
  public get antiAffinity(): cdktf.IResolvable {
    return this.interpolationForAttribute("anti_affinity");
  }

  /** Whether nodes are billed by the month. OVH's default: false. */
  public get monthlyBilled(): cdktf.IResolvable {
    return this.interpolationForAttribute("monthly_billed");
  }

  /** The pool's zone, in a region that has several. */
  public get availabilityZones(): string[] {
    return cdktf.Token.asList(this.interpolationForAttribute("availability_zones"));
  }

  /** Whether OVH sets the size, between `min_nodes` and `max_nodes`. OVH's default: false. */
  public get autoscale(): cdktf.IResolvable {
    return this.interpolationForAttribute("autoscale");
  }

  /** The size. With `autoscale`, only the size to start from. OVH's default: 1. */
  public get desiredNodes(): number {
    return cdktf.Token.asNumber(this.interpolationForAttribute("desired_nodes"));
  }

  /** The smallest size. OVH's default: 0. */
  public get minNodes(): number {
    return cdktf.Token.asNumber(this.interpolationForAttribute("min_nodes"));
  }

  /** The largest size. OVH's default: 100. */
  public get maxNodes(): number {
    return cdktf.Token.asNumber(this.interpolationForAttribute("max_nodes"));
  }

  /** How long an unneeded node stays. OVH's default: 600. */
  public get autoscalingScaleDownUnneededTimeSeconds(): number {
    return cdktf.Token.asNumber(this.interpolationForAttribute("autoscaling_scale_down_unneeded_time_seconds"));
  }

  /** How long an unready node stays. OVH's default: 1200. */
  public get autoscalingScaleDownUnreadyTimeSeconds(): number {
    return cdktf.Token.asNumber(this.interpolationForAttribute("autoscaling_scale_down_unready_time_seconds"));
  }

  /** The load below which a node is unneeded. OVH's default: 0.5. */
  public get autoscalingScaleDownUtilizationThreshold(): number {
    return cdktf.Token.asNumber(this.interpolationForAttribute("autoscaling_scale_down_utilization_threshold"));
  }

  /** Floating IPs, on the `standard` plan. */
  public get attachFloatingIps(): cdktf.IResolvable {
    return this.interpolationForAttribute("attach_floating_ips");
  }

  /** What existing and future nodes carry. */
  public get template(): cdktf.IResolvable {
    return this.interpolationForAttribute("template");
  }

  /** The pool's id. */
  public get id(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("id"));
  }

  /** The same as `flavor_name`. */
  public get flavor(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("flavor"));
  }

  /** The project's id. */
  public get projectId(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("project_id"));
  }

  /** Such as `READY`. */
  public get status(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("status"));
  }

  /** `CAPACITY_OK`, `UNDER_CAPACITY` or `OVER_CAPACITY`. */
  public get sizeStatus(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("size_status"));
  }

  /** How many nodes there are. */
  public get currentNodes(): number {
    return cdktf.Token.asNumber(this.interpolationForAttribute("current_nodes"));
  }

  /** How many nodes are ready. */
  public get availableNodes(): number {
    return cdktf.Token.asNumber(this.interpolationForAttribute("available_nodes"));
  }

  /** How many nodes run the latest patch. */
  public get upToDateNodes(): number {
    return cdktf.Token.asNumber(this.interpolationForAttribute("up_to_date_nodes"));
  }

  /** When the pool was created. */
  public get createdAt(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("created_at"));
  }

  /** When the pool last changed. */
  public get updatedAt(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("updated_at"));
  }
}
