// The API's bodies under OVH's field names, and what a status means. Enumerations are strings, since OVH adds values
// without notice.

export interface PrivateNetworkConfiguration {
  defaultVrackGateway?: string;
  privateNetworkRoutingAsDefault?: boolean | null;
  useUserGateway?: boolean | null;
}

export interface IpAllocationPolicy {
  podsIpv4Cidr?: string | null;
  servicesIpv4Cidr?: string | null;
}

export interface ApiServerCustomization {
  admissionPlugins?: { enabled?: string[] | null; disabled?: string[] | null } | null;
}

export interface KubeProxyCustomization {
  iptables?: { minSyncPeriod?: string | null; syncPeriod?: string | null } | null;
  ipvs?: {
    minSyncPeriod?: string | null;
    scheduler?: string | null;
    syncPeriod?: string | null;
    tcpFinTimeout?: string | null;
    tcpTimeout?: string | null;
    udpTimeout?: string | null;
  } | null;
}

export interface ContainerResources {
  limits?: { cpu?: string | null; memory?: string | null } | null;
  requests?: { cpu?: string | null; memory?: string | null } | null;
}

export interface CiliumCustomization {
  clusterId?: number | null;
  clusterMesh?: {
    enabled?: boolean | null;
    apiServer?: { nodePort?: number | null; serviceType?: string | null } | null;
  } | null;
  hubble?: {
    enabled?: boolean | null;
    relay?: { enabled?: boolean | null } | null;
    ui?: {
      enabled?: boolean | null;
      backendResources?: ContainerResources | null;
      frontendResources?: ContainerResources | null;
    } | null;
  } | null;
}

export interface Customization {
  apiServer?: ApiServerCustomization | null;
  cilium?: CiliumCustomization | null;
  kubeProxy?: KubeProxyCustomization | null;
}

export interface Cluster {
  id: string;
  name: string;
  region: string;
  plan: string;
  status: string;
  /** With its patch level, such as `1.34.1`; requests give the minor alone. */
  version: string;
  nextUpgradeVersions?: string[] | null;
  updatePolicy: string;
  isUpToDate: boolean;
  controlPlaneIsUpToDate: boolean;
  auditLogsSubscribed: boolean;
  url: string;
  nodesUrl: string;
  customization?: Customization | null;
  ipAllocationPolicy?: IpAllocationPolicy | null;
  kubeProxyMode?: string | null;
  disablePublicNetworking?: boolean | null;
  privateNetworkId?: string | null;
  privateNetworkConfiguration?: PrivateNetworkConfiguration | null;
  nodesSubnetId?: string | null;
  loadBalancersSubnetId?: string | null;
  createdAt: string;
  updatedAt: string;
}

interface ClusterSettings {
  name?: string;
  version?: string;
  updatePolicy?: string;
  customization?: Customization;
  ipAllocationPolicy?: IpAllocationPolicy;
  kubeProxyMode?: string | null;
  privateNetworkId?: string;
  privateNetworkConfiguration?: PrivateNetworkConfiguration;
  nodesSubnetId?: string;
  loadBalancersSubnetId?: string;
}

export interface ClusterCreation extends ClusterSettings {
  region: string;
  plan?: string | null;
  disablePublicNetworking?: boolean | null;
  nodepools?: NodePoolCreation[];
}

/** A setting left out goes back to OVH's default, except the name and the version. */
export interface ClusterReset extends ClusterSettings {
  workerNodesPolicy?: string;
}

export interface Taint {
  key: string;
  value: string;
  effect: string;
}

export interface NodePoolTemplate {
  metadata: { annotations: Record<string, string>; finalizers: string[]; labels: Record<string, string> };
  spec: { taints: Taint[]; unschedulable: boolean };
}

export interface NodePoolAutoscaling {
  scaleDownUnneededTimeSeconds: number;
  scaleDownUnreadyTimeSeconds: number;
  scaleDownUtilizationThreshold: number;
}

export interface NodePool {
  id: string;
  projectId: string;
  name: string;
  flavor: string;
  status: string;
  sizeStatus: string;
  antiAffinity: boolean;
  monthlyBilled: boolean;
  autoscale: boolean;
  autoscaling: NodePoolAutoscaling;
  attachFloatingIps?: { enabled: boolean } | null;
  availabilityZones?: string[] | null;
  desiredNodes: number;
  minNodes: number;
  maxNodes: number;
  currentNodes: number;
  availableNodes: number;
  upToDateNodes: number;
  template: NodePoolTemplate;
  createdAt: string;
  updatedAt: string;
}

interface NodePoolSettings {
  attachFloatingIps?: { enabled: boolean } | null;
  autoscale?: boolean | null;
  autoscaling?: Partial<NodePoolAutoscaling>;
  desiredNodes?: number;
  minNodes?: number;
  maxNodes?: number;
  template?: NodePoolTemplate;
}

export interface NodePoolCreation extends NodePoolSettings {
  flavorName: string;
  name?: string;
  antiAffinity?: boolean | null;
  monthlyBilled?: boolean | null;
  availabilityZones?: string[] | null;
}

export interface NodePoolUpdate extends NodePoolSettings {
  nodesToRemove?: string[];
}

export interface Node {
  id: string;
  projectId: string;
  nodePoolId: string;
  instanceId?: string | null;
  name: string;
  flavor: string;
  status: string;
  version: string;
  isUpToDate: boolean;
  createdAt: string;
  updatedAt: string;
  deployedAt?: string | null;
  deletedAt?: string | null;
}

export interface Flavor {
  name: string;
  category: string;
  state: string;
  vCPUs: number;
  ram: number;
  gpus: number;
}

export interface OpenIdConnect {
  clientId: string;
  issuerUrl: string;
  /** Base64 of PEM. */
  caContent?: string | null;
  groupsClaim?: string[] | null;
  groupsPrefix?: string | null;
  requiredClaim?: string[] | null;
  signingAlgorithms?: string[] | null;
  usernameClaim?: string | null;
  usernamePrefix?: string | null;
}

export interface LogSubscription {
  subscriptionId: string;
  /** The logs service, not the cloud project. */
  serviceName: string;
  kind: string;
  streamId: string;
  resource: { name: string; type: string };
  createdAt: string;
  updatedAt: string;
}

export interface LogOperationReference {
  operationId: string;
  /** The logs service, not the cloud project. */
  serviceName: string;
}

export interface LogOperation {
  state: string;
  subscriptionId?: string | null;
}

/**
 * Whether a cluster, pool or node has stopped in a status that waiting will not end.
 * The statuses passed on the way to READY vary, so any other one counts as pending.
 */
export function isFailedStatus(status: string): boolean {
  return /(^|_)ERROR$/.test(status) || status === "SUSPENDED" || status === "USER_NODE_SUSPENDED_SERVICE";
}

/** Whether work is under way, so that waiting will bring another status. */
export function isTransitional(status: string): boolean {
  return status !== "READY" && status !== "DELETED" && !isFailedStatus(status);
}
