// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface OvhKubeNodePoolConfig extends cdktf.TerraformMetaArguments, OvhKubeNodePoolSettings {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** The cluster's id. */
  readonly kubeId: string;
  /** The pool's name. Default: from `name_prefix`. */
  readonly name?: string;
  /** The name of the first pool. Each pool that replaces it gets a suffix. */
  readonly namePrefix?: string;
  /** The cluster's region. Set it to have the flavor checked even before the cluster exists. */
  readonly region?: string;
  /** Set it to the `reset_id` of the cluster's `ovhkube_reset`, and the apply that wipes the cluster puts this back. */
  readonly restoreAfter?: string;
  /** Whether a `kube_id` that is unknown at plan means that another provider is replacing the cluster. Without it, such a plan is refused, as it would delete this from a cluster that may be staying. */
  readonly clusterReplaceable?: boolean | cdktf.IResolvable;
  /** This resource's own address, for the import command that an error may show. */
  readonly importAs?: string;
  /** Report a creation that OVH accepted but has not finished as a warning, so that Terraform does not taint it and the next apply resumes it. Pair it with a postcondition on `self.pending == null`, as the constructs do. */
  readonly resumable?: boolean | cdktf.IResolvable;
  /** How long to wait for OVH, as durations such as `45m`. */
  readonly timeouts?: OvhKubeNodePoolTimeouts;
}

export interface OvhKubeNodePoolTimeouts {
  /** The limit for creating. */
  readonly create?: string;
  /** The limit for updating. */
  readonly update?: string;
  /** The limit for deleting. */
  readonly delete?: string;
  /** The limit where no other is given. Default: `10h`. */
  readonly default?: string;
}

export interface OvhKubeNodePoolSettings {
  /** The nodes' flavor, such as `b3-8`. */
  readonly flavorName: string;
  /** Whether each node runs on another hypervisor. OVH's default: false. */
  readonly antiAffinity?: boolean | cdktf.IResolvable;
  /** Whether nodes are billed by the month. OVH's default: false. */
  readonly monthlyBilled?: boolean | cdktf.IResolvable;
  /** The pool's zone, in a region that has several. */
  readonly availabilityZones?: readonly string[];
  /** Whether OVH sets the size, between `min_nodes` and `max_nodes`. OVH's default: false. */
  readonly autoscale?: boolean | cdktf.IResolvable;
  /** The size. With `autoscale`, only the size to start from. OVH's default: 1. */
  readonly desiredNodes?: number;
  /** The smallest size. OVH's default: 0. */
  readonly minNodes?: number;
  /** The largest size. OVH's default: 100. */
  readonly maxNodes?: number;
  /** How long an unneeded node stays. OVH's default: 600. */
  readonly autoscalingScaleDownUnneededTimeSeconds?: number;
  /** How long an unready node stays. OVH's default: 1200. */
  readonly autoscalingScaleDownUnreadyTimeSeconds?: number;
  /** The load below which a node is unneeded. OVH's default: 0.5. */
  readonly autoscalingScaleDownUtilizationThreshold?: number;
  /** Floating IPs, on the `standard` plan. */
  readonly attachFloatingIps?: OvhKubeNodePoolAttachFloatingIps;
  /** What existing and future nodes carry. */
  readonly template?: OvhKubeNodePoolTemplate;
}

export interface OvhKubeNodePoolAttachFloatingIps {
  /** Whether each node gets one. */
  readonly enabled: boolean | cdktf.IResolvable;
}

export interface OvhKubeNodePoolTemplate {
  /** The nodes' metadata. */
  readonly metadata?: OvhKubeNodePoolTemplateMetadata;
  /** The nodes' spec. */
  readonly spec?: OvhKubeNodePoolTemplateSpec;
}

export interface OvhKubeNodePoolTemplateMetadata {
  /** Node labels. */
  readonly labels?: Readonly<Record<string, string>>;
  /** Node annotations. */
  readonly annotations?: Readonly<Record<string, string>>;
  /** Node finalizers. */
  readonly finalizers?: readonly string[];
}

export interface OvhKubeNodePoolTemplateSpec {
  /** Node taints. */
  readonly taints?: readonly OvhKubeNodePoolTemplateSpecTaints[];
  /** Whether the nodes are cordoned. */
  readonly unschedulable?: boolean | cdktf.IResolvable;
}

export interface OvhKubeNodePoolTemplateSpecTaints {
  /** The taint's key. */
  readonly key: string;
  /** The taint's value. */
  readonly value?: string;
  /** `NoSchedule`, `PreferNoSchedule` or `NoExecute`. */
  readonly effect: string;
}

const type: blocks.BlockType = {
  name: "ovhkube_node_pool",
  layout: {
    serviceName: true,
    kubeId: true,
    name: true,
    flavorName: true,
    antiAffinity: true,
    monthlyBilled: true,
    availabilityZones: true,
    autoscale: true,
    desiredNodes: true,
    minNodes: true,
    maxNodes: true,
    autoscalingScaleDownUnneededTimeSeconds: true,
    autoscalingScaleDownUnreadyTimeSeconds: true,
    autoscalingScaleDownUtilizationThreshold: true,
    attachFloatingIps: { enabled: true },
    template: {
      metadata: { labels: true, annotations: true, finalizers: true },
      spec: { taints: { key: true, value: true, effect: true }, unschedulable: true },
    },
    namePrefix: true,
    region: true,
    restoreAfter: true,
    clusterReplaceable: true,
    importAs: true,
    resumable: true,
    timeouts: { create: true, update: true, delete: true, default: true },
  },
};

/** `ovhkube_node_pool`: A node pool. A change that OVH cannot make in place brings up a new pool before it deletes the old one. Import it as `<service_name>/<kube_id>/<id>`. */
export class OvhKubeNodePool extends blocks.ResourceBlock {
  constructor(scope: Construct, id: string, config: OvhKubeNodePoolConfig) {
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

  /** The pool's name. Default: from `name_prefix`. */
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

  /** The name of the first pool. Each pool that replaces it gets a suffix. */
  public get namePrefix(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("name_prefix"));
  }

  /** The cluster's region. Set it to have the flavor checked even before the cluster exists. */
  public get region(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("region"));
  }

  /** Set it to the `reset_id` of the cluster's `ovhkube_reset`, and the apply that wipes the cluster puts this back. */
  public get restoreAfter(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("restore_after"));
  }

  /** Whether a `kube_id` that is unknown at plan means that another provider is replacing the cluster. Without it, such a plan is refused, as it would delete this from a cluster that may be staying. */
  public get clusterReplaceable(): cdktf.IResolvable {
    return this.interpolationForAttribute("cluster_replaceable");
  }

  /** This resource's own address, for the import command that an error may show. */
  public get importAs(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("import_as"));
  }

  /** Earlier pools that go once this one is ready. */
  public get retiringIds(): string[] {
    return cdktf.Token.asList(this.interpolationForAttribute("retiring_ids"));
  }

  /** Report a creation that OVH accepted but has not finished as a warning, so that Terraform does not taint it and the next apply resumes it. Pair it with a postcondition on `self.pending == null`, as the constructs do. */
  public get resumable(): cdktf.IResolvable {
    return this.interpolationForAttribute("resumable");
  }

  /** The operation that the next apply resumes, if any. */
  public get pending(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("pending"));
  }

  /** How long to wait for OVH, as durations such as `45m`. */
  public get timeouts(): cdktf.IResolvable {
    return this.interpolationForAttribute("timeouts");
  }
}
