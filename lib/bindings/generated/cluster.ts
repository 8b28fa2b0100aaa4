// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface OvhKubeClusterConfig extends cdktf.TerraformMetaArguments, OvhKubeClusterSettings {
  /** The cluster's name. */
  readonly name?: string;
  /** Refuses, at plan, to destroy or replace the cluster. Default: true. */
  readonly deletionProtection?: boolean | cdktf.IResolvable;
  /** Whether to fill `kubeconfig`, which puts the admin key in state. Default: true. */
  readonly storeKubeconfig?: boolean | cdktf.IResolvable;
  /** This resource's own address, for the import command that an error may show. */
  readonly importAs?: string;
  /** Report a creation that OVH accepted but has not finished as a warning, so that Terraform does not taint it and the next apply resumes it. Pair it with a postcondition on `self.pending == null`, as the constructs do. */
  readonly resumable?: boolean | cdktf.IResolvable;
  /** How long to wait for OVH, as durations such as `45m`. */
  readonly timeouts?: OvhKubeClusterTimeouts;
}

export interface OvhKubeClusterTimeouts {
  /** The limit for creating. */
  readonly create?: string;
  /** The limit for updating. */
  readonly update?: string;
  /** The limit for deleting. */
  readonly delete?: string;
  /** The limit where no other is given. Default: `10h`. */
  readonly default?: string;
}

export interface OvhKubeClusterSettings {
  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  readonly serviceName?: string;
  /** Such as `GRA11`. */
  readonly region: string;
  /** The Kubernetes minor, such as `1.34`. Raising it upgrades one minor at a time. Default: the latest at creation. */
  readonly version?: string;
  /** `free` (OVH's default) or `standard`. It cannot change. */
  readonly plan?: string;
  /** `ALWAYS_UPDATE` (OVH's default), `MINIMAL_DOWNTIME` or `NEVER_UPDATE`. */
  readonly updatePolicy?: string;
  /** `iptables` or `ipvs`. Default: OVH's choice. */
  readonly kubeProxyMode?: string;
  /** The OpenStack network of the nodes. Default: the public network. */
  readonly privateNetworkId?: string;
  /** The nodes' subnet in the private network. It cannot change. */
  readonly nodesSubnetId?: string;
  /** The load balancers' subnet. It needs `nodes_subnet_id`. */
  readonly loadBalancersSubnetId?: string;
  /** Forbids floating IPs and public load balancers, on the `standard` plan. The API server stays public. It cannot change. */
  readonly disablePublicNetworking?: boolean | cdktf.IResolvable;
  /** Routing in the private network. */
  readonly privateNetworkConfiguration?: OvhKubeClusterPrivateNetworkConfiguration;
  /** Address ranges, on the `standard` plan. */
  readonly ipAllocationPolicy?: OvhKubeClusterIpAllocationPolicy;
  /** API server settings. */
  readonly customizationApiserver?: OvhKubeClusterCustomizationApiserver;
  /** kube-proxy settings. Default: kube-proxy's own. */
  readonly customizationKubeProxy?: OvhKubeClusterCustomizationKubeProxy;
  /** Cilium settings. What is omitted stays as it is. */
  readonly customizationCilium?: OvhKubeClusterCustomizationCilium;
  /** Any text, such as a date. A new value upgrades an existing cluster to the latest patch of its version. */
  readonly patchTrigger?: string;
  /** Creates it even if the region has a cluster of that name. */
  readonly allowDuplicateName?: boolean | cdktf.IResolvable;
}

export interface OvhKubeClusterPrivateNetworkConfiguration {
  /** The gateway for traffic that leaves the nodes, on the `free` plan. Default: the one from DHCP. */
  readonly defaultVrackGateway?: string;
  /** Whether nodes route through the private network by default, on the `free` plan. */
  readonly privateNetworkRoutingAsDefault?: boolean | cdktf.IResolvable;
  /** Whether the gateway of the nodes' subnet is your own router. It needs `disable_public_networking`, and cannot change. */
  readonly useUserGateway?: boolean | cdktf.IResolvable;
}

export interface OvhKubeClusterIpAllocationPolicy {
  /** The range for pods. */
  readonly podsIpv4Cidr?: string;
  /** The range for services. */
  readonly servicesIpv4Cidr?: string;
}

export interface OvhKubeClusterCustomizationApiserver {
  /** Admission plugins. */
  readonly admissionplugins?: OvhKubeClusterCustomizationApiserverAdmissionplugins;
}

export interface OvhKubeClusterCustomizationApiserverAdmissionplugins {
  /** Plugins to turn on. */
  readonly enabled?: readonly string[];
  /** Plugins to turn off. Default: none. */
  readonly disabled?: readonly string[];
}

export interface OvhKubeClusterCustomizationKubeProxy {
  /** Settings for the `iptables` mode. */
  readonly iptables?: OvhKubeClusterCustomizationKubeProxyIptables;
  /** Settings for the `ipvs` mode. */
  readonly ipvs?: OvhKubeClusterCustomizationKubeProxyIpvs;
}

export interface OvhKubeClusterCustomizationKubeProxyIptables {
  /** The least time between two refreshes of the rules, such as `PT60S`. */
  readonly minSyncPeriod?: string;
  /** The most time between two refreshes of the rules, such as `PT60S`. */
  readonly syncPeriod?: string;
}

export interface OvhKubeClusterCustomizationKubeProxyIpvs {
  /** The least time between two refreshes of the rules, such as `PT60S`. */
  readonly minSyncPeriod?: string;
  /** The most time between two refreshes of the rules, such as `PT60S`. */
  readonly syncPeriod?: string;
  /** `rr`, `lc`, `dh`, `sh`, `sed` or `nq`. */
  readonly scheduler?: string;
  /** How long an idle TCP session lasts, such as `PT60S`. */
  readonly tcpTimeout?: string;
  /** How long a TCP session lasts after a FIN, such as `PT60S`. */
  readonly tcpFinTimeout?: string;
  /** How long a UDP flow lasts, such as `PT60S`. */
  readonly udpTimeout?: string;
}

export interface OvhKubeClusterCustomizationCilium {
  /** This cluster's number in a mesh. */
  readonly clusterId?: number;
  /** Cluster Mesh. */
  readonly clusterMesh?: OvhKubeClusterCustomizationCiliumClusterMesh;
  /** Hubble. */
  readonly hubble?: OvhKubeClusterCustomizationCiliumHubble;
}

export interface OvhKubeClusterCustomizationCiliumClusterMesh {
  /** Whether Cluster Mesh runs. */
  readonly enabled?: boolean | cdktf.IResolvable;
  /** How the mesh's API server is exposed. */
  readonly apiServer?: OvhKubeClusterCustomizationCiliumClusterMeshApiServer;
}

export interface OvhKubeClusterCustomizationCiliumClusterMeshApiServer {
  /** Its node port. */
  readonly nodePort?: number;
  /** `LoadBalancer` or `NodePort`. */
  readonly serviceType?: string;
}

export interface OvhKubeClusterCustomizationCiliumHubble {
  /** Whether Hubble runs. */
  readonly enabled?: boolean | cdktf.IResolvable;
  /** Hubble Relay. */
  readonly relay?: OvhKubeClusterCustomizationCiliumHubbleRelay;
  /** Hubble UI. */
  readonly ui?: OvhKubeClusterCustomizationCiliumHubbleUi;
}

export interface OvhKubeClusterCustomizationCiliumHubbleRelay {
  /** Whether the relay runs. */
  readonly enabled?: boolean | cdktf.IResolvable;
}

export interface OvhKubeClusterCustomizationCiliumHubbleUi {
  /** Whether the UI runs. */
  readonly enabled?: boolean | cdktf.IResolvable;
  /** The back end's resources. */
  readonly backendResources?: OvhKubeClusterCustomizationCiliumHubbleUiBackendResources;
  /** The front end's resources. */
  readonly frontendResources?: OvhKubeClusterCustomizationCiliumHubbleUiFrontendResources;
}

export interface OvhKubeClusterCustomizationCiliumHubbleUiBackendResources {
  /** Upper bounds. */
  readonly limits?: OvhKubeClusterCustomizationCiliumHubbleUiBackendResourcesLimits;
  /** Reservations. */
  readonly requests?: OvhKubeClusterCustomizationCiliumHubbleUiBackendResourcesRequests;
}

export interface OvhKubeClusterCustomizationCiliumHubbleUiBackendResourcesLimits {
  /** Such as `500m`. */
  readonly cpu?: string;
  /** Such as `256Mi`. */
  readonly memory?: string;
}

export interface OvhKubeClusterCustomizationCiliumHubbleUiBackendResourcesRequests {
  /** Such as `500m`. */
  readonly cpu?: string;
  /** Such as `256Mi`. */
  readonly memory?: string;
}

export interface OvhKubeClusterCustomizationCiliumHubbleUiFrontendResources {
  /** Upper bounds. */
  readonly limits?: OvhKubeClusterCustomizationCiliumHubbleUiFrontendResourcesLimits;
  /** Reservations. */
  readonly requests?: OvhKubeClusterCustomizationCiliumHubbleUiFrontendResourcesRequests;
}

export interface OvhKubeClusterCustomizationCiliumHubbleUiFrontendResourcesLimits {
  /** Such as `500m`. */
  readonly cpu?: string;
  /** Such as `256Mi`. */
  readonly memory?: string;
}

export interface OvhKubeClusterCustomizationCiliumHubbleUiFrontendResourcesRequests {
  /** Such as `500m`. */
  readonly cpu?: string;
  /** Such as `256Mi`. */
  readonly memory?: string;
}

const type: blocks.BlockType = {
  name: "ovhkube_cluster",
  layout: {
    serviceName: true,
    name: true,
    region: true,
    version: true,
    plan: true,
    updatePolicy: true,
    kubeProxyMode: true,
    privateNetworkId: true,
    nodesSubnetId: true,
    loadBalancersSubnetId: true,
    disablePublicNetworking: true,
    privateNetworkConfiguration: {
      defaultVrackGateway: true,
      privateNetworkRoutingAsDefault: true,
      useUserGateway: true,
    },
    ipAllocationPolicy: { podsIpv4Cidr: true, servicesIpv4Cidr: true },
    customizationApiserver: { admissionplugins: { enabled: true, disabled: true } },
    customizationKubeProxy: {
      iptables: { minSyncPeriod: true, syncPeriod: true },
      ipvs: {
        minSyncPeriod: true,
        syncPeriod: true,
        scheduler: true,
        tcpTimeout: true,
        tcpFinTimeout: true,
        udpTimeout: true,
      },
    },
    customizationCilium: {
      clusterId: true,
      clusterMesh: { enabled: true, apiServer: { nodePort: true, serviceType: true } },
      hubble: {
        enabled: true,
        relay: { enabled: true },
        ui: {
          enabled: true,
          backendResources: { limits: { cpu: true, memory: true }, requests: { cpu: true, memory: true } },
          frontendResources: { limits: { cpu: true, memory: true }, requests: { cpu: true, memory: true } },
        },
      },
    },
    patchTrigger: true,
    deletionProtection: true,
    allowDuplicateName: true,
    storeKubeconfig: true,
    importAs: true,
    resumable: true,
    timeouts: { create: true, update: true, delete: true, default: true },
  },
};

/** `ovhkube_cluster`: A Managed Kubernetes cluster. Import it as `<service_name>/<kube_id>`. */
export class OvhKubeCluster extends blocks.ResourceBlock {
  constructor(scope: Construct, id: string, config: OvhKubeClusterConfig) {
    super(scope, id, type, config);
  }

  /** The Public Cloud project's id. Default: `OVH_CLOUD_PROJECT_SERVICE`. */
  public get serviceName(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("service_name"));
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

  /** Any text, such as a date. A new value upgrades an existing cluster to the latest patch of its version. */
  public get patchTrigger(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("patch_trigger"));
  }

  /** Refuses, at plan, to destroy or replace the cluster. Default: true. */
  public get deletionProtection(): cdktf.IResolvable {
    return this.interpolationForAttribute("deletion_protection");
  }

  /** Creates it even if the region has a cluster of that name. */
  public get allowDuplicateName(): cdktf.IResolvable {
    return this.interpolationForAttribute("allow_duplicate_name");
  }

  /** Whether to fill `kubeconfig`, which puts the admin key in state. Default: true. */
  public get storeKubeconfig(): cdktf.IResolvable {
    return this.interpolationForAttribute("store_kubeconfig");
  }

  /** The admin kubeconfig. Refresh renews it after a reset, or near its expiry. */
  public get kubeconfig(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("kubeconfig"));
  }

  /** The parts of `kubeconfig`, as a list of one, in the official provider's form. */
  public get kubeconfigAttributes(): cdktf.IResolvable {
    return this.interpolationForAttribute("kubeconfig_attributes");
  }

  /** This resource's own address, for the import command that an error may show. */
  public get importAs(): string {
    return cdktf.Token.asString(this.interpolationForAttribute("import_as"));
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
