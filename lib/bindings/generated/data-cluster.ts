// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface DataOvhKubeClusterConfig extends cdktf.TerraformMetaArguments {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** The cluster's id. */
  readonly kubeId: string;
}

const type: blocks.BlockType = { name: "ovhkube_cluster", layout: { serviceName: true, kubeId: true } };

/** `ovhkube_cluster`: A cluster's settings and status. For its credentials, see `ovhkube_kubeconfig`. */
export class DataOvhKubeCluster extends blocks.DataBlock {
  constructor(scope: Construct, id: string, config: DataOvhKubeClusterConfig) {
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

  /** The cluster's name. */
  public get name(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("name"));
  }

  /** Such as `GRA11`. */
  public get region(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("region"));
  }

  /** The Kubernetes minor, such as `1.34`. Raising it upgrades one minor at a time. Default: the latest at creation. */
  public get version(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("version"));
  }

  /** `free` (OVH's default) or `standard`. It cannot change. */
  public get plan(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("plan"));
  }

  /** `ALWAYS_UPDATE` (OVH's default), `MINIMAL_DOWNTIME` or `NEVER_UPDATE`. */
  public get updatePolicy(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("update_policy"));
  }

  /** `iptables` or `ipvs`. Default: OVH's choice. */
  public get kubeProxyMode(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("kube_proxy_mode"));
  }

  /** The OpenStack network of the nodes. Default: the public network. */
  public get privateNetworkId(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("private_network_id"));
  }

  /** The nodes' subnet in the private network. It cannot change. */
  public get nodesSubnetId(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("nodes_subnet_id"));
  }

  /** The load balancers' subnet. It needs `nodes_subnet_id`. */
  public get loadBalancersSubnetId(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("load_balancers_subnet_id"));
  }

  /** Forbids floating IPs and public load balancers, on the `standard` plan. The API server stays public. It cannot change. */
  public get disablePublicNetworking(): cdktf.IResolvable {
    return this.interpolationForAttribute("disable_public_networking");
  }

  /** Routing in the private network. */
  public get privateNetworkConfiguration(): cdktf.IResolvable {
    return this.interpolationForAttribute("private_network_configuration");
  }

  /** Address ranges, on the `standard` plan. */
  public get ipAllocationPolicy(): cdktf.IResolvable {
    return this.interpolationForAttribute("ip_allocation_policy");
  }

  /** API server settings. */
  public get customizationApiserver(): cdktf.IResolvable {
    return this.interpolationForAttribute("customization_apiserver");
  }

  /** kube-proxy settings. Default: kube-proxy's own. */
  public get customizationKubeProxy(): cdktf.IResolvable {
    return this.interpolationForAttribute("customization_kube_proxy");
  }

  /** Cilium settings. What is omitted stays as it is. */
  public get customizationCilium(): cdktf.IResolvable {
    return this.interpolationForAttribute("customization_cilium");
  }

  /** The cluster's id. */
  public get id(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("id"));
  }

  /** Such as `READY`. */
  public get status(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("status"));
  }

  /** The API server's host name. */
  public get url(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("url"));
  }

  /** The nodes' host name. */
  public get nodesUrl(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("nodes_url"));
  }

  /** Whether all nodes run the latest patch. */
  public get isUpToDate(): cdktf.IResolvable {
    return this.interpolationForAttribute("is_up_to_date");
  }

  /** Whether the control plane runs the latest patch. */
  public get controlPlaneIsUpToDate(): cdktf.IResolvable {
    return this.interpolationForAttribute("control_plane_is_up_to_date");
  }

  /** The minors that it can move to. */
  public get nextUpgradeVersions(): string[] {
    return cdktf.Fn.tolist(this.interpolationForAttribute("next_upgrade_versions"));
  }
}
