import * as cdktf from "cdktf";
import { Construct } from "constructs";
import type { HelmProvider } from "@cdktf/provider-helm/lib/provider";
import { IConstruct } from "constructs";
import { IResolvable } from "cdktf";
import { ITerraformDependable } from "cdktf";
import type { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import type { Release } from "@cdktf/provider-helm/lib/release";
import type { SecretV1 } from "@cdktf/provider-kubernetes/lib/secret-v1";
import type { ServiceAccountV1 } from "@cdktf/provider-kubernetes/lib/service-account-v1";
import { TerraformDataSource } from "cdktf";
import { TerraformElement } from "cdktf";
import { TerraformMetaArguments } from "cdktf";
import { TerraformProvider } from "cdktf";
import { TerraformResource } from "cdktf";
export declare interface AccessOptions extends TokenOptions, EndpointOptions {
    readonly connection: IClusterConnection;
    readonly name?: string;
    readonly serviceAccountNamespace?: string;
    readonly dependsOn?: ITerraformDependable[];
}
declare abstract class ActionBlock extends PassThroughBlock {
    constructor(scope: Construct, id: string, type: BlockType, config: ProviderChoice);
    protected body(): object;
}
export declare class ActionOvhKubeKubeconfigReset extends blocks.ActionBlock {
    constructor(scope: Construct, id: string, config: ActionOvhKubeKubeconfigResetConfig);
}
export declare interface ActionOvhKubeKubeconfigResetConfig extends blocks.ProviderChoice {
    readonly serviceName?: string;
    readonly kubeId: string;
    readonly timeout?: string;
}
export declare class ActionOvhKubeReset extends blocks.ActionBlock {
    constructor(scope: Construct, id: string, config: ActionOvhKubeResetConfig);
}
export declare interface ActionOvhKubeResetConfig extends blocks.ProviderChoice {
    readonly serviceName?: string;
    readonly kubeId: string;
    readonly timeout?: string;
    readonly workerNodesPolicy?: string;
    readonly allowFullReset?: boolean | cdktf.IResolvable;
}
export declare class Addresses {
    static keep(scope: Construct, id: string, formerPath: string): void;
    private constructor();
}
export declare interface AllowOptions {
    readonly names?: string[];
}
export declare class ArgoCdClusterSecret extends RemoteSecret {
    readonly secret: SecretV1;
    constructor(scope: Construct, id: string, props: ArgoCdClusterSecretProps);
}
export declare interface ArgoCdClusterSecretProps extends RemoteSecretProps {
    readonly namespace?: string;
    readonly managedNamespaces?: string[];
    readonly clusterResources?: boolean;
    readonly project?: string;
    readonly shard?: number;
}
declare namespace blocks {
    export { BlockType, ResourceBlock, DataBlock, ProviderChoice, EphemeralBlock, ActionBlock, ProviderAlias, ProviderBlock };
}
declare interface BlockType {
    readonly name: string;
    readonly layout: Layout;
}
declare const BUILT_IN_ROLES: readonly [
    "view",
    "edit",
    "admin",
    "cluster-admin"
];
export declare type BuiltInRole = (typeof BUILT_IN_ROLES)[number];
export declare class Cluster extends ClusterBase {
    static fromAttributes(scope: Construct, id: string, attributes: ClusterAttributes): ICluster;
    readonly resource: OvhKubeCluster;
    readonly address: string;
    readonly kubeId: string;
    readonly serviceName: string;
    readonly region: string;
    readonly provider: TerraformProvider | undefined;
    readonly allowFullReset: boolean;
    protected readonly isManaged = true;
    constructor(scope: Construct, id: string, props: ClusterProps);
}
export declare class ClusterAccess extends Construct {
    readonly kubeconfig: string;
    private readonly account?;
    private readonly grants;
    private readonly clusterWide;
    constructor(scope: Construct, id: string, props: ClusterAccessProps);
    get serviceAccountToken(): ServiceAccountToken;
    get address(): string;
    allowRead(...resources: string[]): this;
    allow(verbs: string | string[], resources: string | string[], options?: AllowOptions): this;
}
export declare interface ClusterAccessProps extends AccessOptions {
    readonly namespace?: string;
    readonly namespaces?: string[];
    readonly clusterWide?: boolean;
    readonly role?: BuiltInRole;
    readonly clusterRole?: string;
    readonly oidc?: OidcSubjects;
    readonly contextName?: string;
    readonly uniqueContext?: boolean;
}
export declare class ClusterApiKubeconfigSecret extends RemoteSecret {
    readonly secret: SecretV1;
    constructor(scope: Construct, id: string, props: ClusterApiKubeconfigSecretProps);
}
export declare interface ClusterApiKubeconfigSecretProps extends RemoteSecretProps {
    readonly namespace?: string;
}
export declare interface ClusterAttributes {
    readonly kubeId: string;
    readonly serviceName?: string;
    readonly allowFullReset?: boolean;
    readonly replaceable?: boolean;
    readonly provider?: TerraformProvider;
}
declare abstract class ClusterBase extends Construct implements ICluster {
    abstract readonly kubeId: string;
    readonly serviceName: string | undefined;
    readonly region: string | undefined;
    abstract readonly provider: TerraformProvider | undefined;
    abstract readonly allowFullReset: boolean;
    protected abstract readonly isManaged: boolean;
    private readonly connections;
    private kubeconfigData?;
    private nodesData?;
    constructor(scope: Construct, id: string);
    get kubeconfig(): Kubeconfig;
    get nodes(): IResolvable;
    connect(scope?: Construct, options?: ConnectOptions): ClusterConnection;
    addNodePool(id: string, options: NodePoolOptions): NodePool;
    addLogSubscription(id: string, options: LogSubscriptionOptions): LogSubscription;
    configureOidc(options: OidcOptions): Oidc;
    configureIpRestrictions(options: IpRestrictionsOptions): IpRestrictions;
    setOidc(options: OidcOptions): Oidc;
    setIpRestrictions(options: IpRestrictionsOptions): IpRestrictions;
}
export declare class ClusterConnection extends Construct implements IClusterConnection {
    static fromKubeconfig(scope: Construct, id: string, props: KubeconfigFileProps): ClusterConnection;
    static fromCredentials(scope: Construct, id: string, props: ClusterCredentialsProps): ClusterConnection;
    readonly kubernetes: KubernetesProvider;
    readonly helm: HelmProvider;
    readonly host: string;
    readonly clusterCaCertificate: string;
    readonly caFingerprint: string;
    readonly proxyUrl?: string;
    readonly tlsServerName?: string;
    readonly providerSettings: ProviderSettings;
    private readonly wiring;
    private readonly providers;
    private constructor();
    addProvider(provider: TerraformProvider): void;
    private adopt;
}
export declare interface ClusterCredentialsProps {
    readonly host: string;
    readonly clusterCaCertificate: string;
    readonly token?: string;
    readonly clientCertificate?: string;
    readonly clientKey?: string;
    readonly exec?: ExecPlugin;
    readonly proxyUrl?: string;
    readonly tlsServerName?: string;
}
export declare interface ClusterProps extends OvhKubeClusterSettings, ResourceOptions {
    readonly name?: string;
    readonly deletionProtection?: boolean;
    readonly allowFullReset?: boolean;
    readonly provider?: TerraformProvider;
}
export declare class ClusterReset extends Construct {
    readonly resource: OvhKubeReset;
    readonly address: string;
    readonly actionAddress?: string;
    constructor(scope: Construct, id: string, props: ClusterResetProps);
}
export declare interface ClusterResetProps extends ResetProps {
    readonly workerNodesPolicy?: string;
}
export declare class ClusterResourceSet extends Construct implements ITerraformDependable {
    readonly manifest: Record<string, unknown>;
    readonly fqn: string;
    constructor(scope: Construct, id: string, props: ClusterResourceSetProps);
}
export declare interface ClusterResourceSetOptions {
    readonly connection: IClusterConnection;
    readonly clusterSelector: ClusterSelector;
    readonly namespace?: string;
    readonly strategy?: "Reconcile" | "ApplyOnce";
    readonly apiVersion?: "v1beta1" | "v1beta2";
    readonly dependsOn?: ITerraformDependable[];
}
export declare interface ClusterResourceSetProps extends ClusterResourceSetOptions, RevisionOptions {
    readonly name: string;
    readonly manifests: readonly object[];
}
export declare interface ClusterSelector {
    readonly matchLabels?: Readonly<Record<string, string>>;
    readonly matchExpressions?: readonly ClusterSelectorRequirement[];
}
export declare interface ClusterSelectorRequirement {
    readonly key: string;
    readonly operator: "In" | "NotIn" | "Exists" | "DoesNotExist";
    readonly values?: readonly string[];
}
export declare interface ConnectOptions {
    readonly provider?: TerraformProvider;
}
export declare interface CredentialsRequest {
    readonly name: string;
    readonly secretRef: SecretReference;
}
export declare interface CsiLoginOptions extends RevisionOptions {
    readonly prismCentralApiKey?: string;
    readonly fileServer?: FileServerLogin;
}
declare abstract class DataBlock extends TerraformDataSource {
    private readonly arguments;
    constructor(scope: Construct, id: string, type: BlockType, config: TerraformMetaArguments);
    get address(): string;
    protected synthesizeAttributes(): Record<string, unknown>;
}
export declare class DataOvhKubeCluster extends blocks.DataBlock {
    constructor(scope: Construct, id: string, config: DataOvhKubeClusterConfig);
    get serviceName(): string;
    get kubeId(): string;
    get name(): string;
    get region(): string;
    get version(): string;
    get plan(): string;
    get updatePolicy(): string;
    get kubeProxyMode(): string;
    get privateNetworkId(): string;
    get nodesSubnetId(): string;
    get loadBalancersSubnetId(): string;
    get disablePublicNetworking(): cdktf.IResolvable;
    get privateNetworkConfiguration(): cdktf.IResolvable;
    get ipAllocationPolicy(): cdktf.IResolvable;
    get customizationApiserver(): cdktf.IResolvable;
    get customizationKubeProxy(): cdktf.IResolvable;
    get customizationCilium(): cdktf.IResolvable;
    get id(): string;
    get status(): string;
    get url(): string;
    get nodesUrl(): string;
    get isUpToDate(): cdktf.IResolvable;
    get controlPlaneIsUpToDate(): cdktf.IResolvable;
    get nextUpgradeVersions(): string[];
}
export declare interface DataOvhKubeClusterConfig extends cdktf.TerraformMetaArguments {
    readonly serviceName?: string;
    readonly kubeId: string;
}
export declare class DataOvhKubeIpRestrictions extends blocks.DataBlock {
    constructor(scope: Construct, id: string, config: DataOvhKubeIpRestrictionsConfig);
    get serviceName(): string;
    get kubeId(): string;
    get ips(): string[];
}
export declare interface DataOvhKubeIpRestrictionsConfig extends cdktf.TerraformMetaArguments {
    readonly serviceName?: string;
    readonly kubeId: string;
}
export declare class DataOvhKubeKubeconfig extends blocks.DataBlock {
    constructor(scope: Construct, id: string, config: DataOvhKubeKubeconfigConfig);
    get serviceName(): string;
    get kubeId(): string;
    get raw(): string;
    get host(): string;
    get clusterCaCertificate(): string;
    get clientCertificate(): string;
    get clientKey(): string;
    get caFingerprint(): string;
    get expiresAt(): string;
}
export declare interface DataOvhKubeKubeconfigConfig extends cdktf.TerraformMetaArguments {
    readonly serviceName?: string;
    readonly kubeId: string;
}
export declare class DataOvhKubeLogSubscription extends blocks.DataBlock {
    constructor(scope: Construct, id: string, config: DataOvhKubeLogSubscriptionConfig);
    get serviceName(): string;
    get kubeId(): string;
    get kind(): string;
    get streamId(): string;
    get id(): string;
    get subscriptionId(): string;
    get createdAt(): string;
    get updatedAt(): string;
    get resource(): cdktf.IResolvable;
}
export declare interface DataOvhKubeLogSubscriptionConfig extends cdktf.TerraformMetaArguments {
    readonly serviceName?: string;
    readonly kubeId: string;
    readonly subscriptionId: string;
}
export declare class DataOvhKubeNodePool extends blocks.DataBlock {
    constructor(scope: Construct, id: string, config: DataOvhKubeNodePoolConfig);
    get serviceName(): string;
    get kubeId(): string;
    get name(): string;
    get flavorName(): string;
    get antiAffinity(): cdktf.IResolvable;
    get monthlyBilled(): cdktf.IResolvable;
    get availabilityZones(): string[];
    get autoscale(): cdktf.IResolvable;
    get desiredNodes(): number;
    get minNodes(): number;
    get maxNodes(): number;
    get autoscalingScaleDownUnneededTimeSeconds(): number;
    get autoscalingScaleDownUnreadyTimeSeconds(): number;
    get autoscalingScaleDownUtilizationThreshold(): number;
    get attachFloatingIps(): cdktf.IResolvable;
    get template(): cdktf.IResolvable;
    get id(): string;
    get flavor(): string;
    get projectId(): string;
    get status(): string;
    get sizeStatus(): string;
    get currentNodes(): number;
    get availableNodes(): number;
    get upToDateNodes(): number;
    get createdAt(): string;
    get updatedAt(): string;
}
export declare interface DataOvhKubeNodePoolConfig extends cdktf.TerraformMetaArguments {
    readonly serviceName?: string;
    readonly kubeId: string;
    readonly name: string;
}
export declare class DataOvhKubeNodePoolNodes extends blocks.DataBlock {
    constructor(scope: Construct, id: string, config: DataOvhKubeNodePoolNodesConfig);
    get serviceName(): string;
    get kubeId(): string;
    get name(): string;
    get nodes(): cdktf.IResolvable;
}
export declare interface DataOvhKubeNodePoolNodesConfig extends cdktf.TerraformMetaArguments {
    readonly serviceName?: string;
    readonly kubeId: string;
    readonly name: string;
}
export declare class DataOvhKubeNodes extends blocks.DataBlock {
    constructor(scope: Construct, id: string, config: DataOvhKubeNodesConfig);
    get serviceName(): string;
    get kubeId(): string;
    get nodes(): cdktf.IResolvable;
}
export declare interface DataOvhKubeNodesConfig extends cdktf.TerraformMetaArguments {
    readonly serviceName?: string;
    readonly kubeId: string;
}
export declare class DataOvhKubeOidc extends blocks.DataBlock {
    constructor(scope: Construct, id: string, config: DataOvhKubeOidcConfig);
    get serviceName(): string;
    get kubeId(): string;
    get clientId(): string;
    get issuerUrl(): string;
    get oidcUsernameClaim(): string;
    get oidcUsernamePrefix(): string;
    get oidcGroupsClaim(): string[];
    get oidcGroupsPrefix(): string;
    get oidcRequiredClaim(): string[];
    get oidcSigningAlgs(): string[];
    get oidcCaContent(): string;
}
export declare interface DataOvhKubeOidcConfig extends cdktf.TerraformMetaArguments {
    readonly serviceName?: string;
    readonly kubeId: string;
}
declare interface Endpoint {
    readonly server: string;
    readonly caData?: string;
    readonly tlsServerName?: string;
    readonly proxyUrl?: string;
}
export declare interface EndpointOptions {
    readonly server?: string;
    readonly clusterCaCertificate?: string;
    readonly tlsServerName?: string;
    readonly proxyUrl?: string;
}
declare abstract class EphemeralBlock extends PassThroughBlock {
    constructor(scope: Construct, id: string, type: BlockType, config: ProviderChoice);
    interpolationForAttribute(name: string): IResolvable;
    protected body(): object;
}
export declare class EphemeralOvhKubeKubeconfig extends blocks.EphemeralBlock {
    constructor(scope: Construct, id: string, config: EphemeralOvhKubeKubeconfigConfig);
    get serviceName(): string;
    get kubeId(): string;
    get allowDeleted(): cdktf.IResolvable;
    get repairTargets(): string[];
    get raw(): string;
    get host(): string;
    get clusterCaCertificate(): string;
    get clientCertificate(): string;
    get clientKey(): string;
    get caFingerprint(): string;
    get expiresAt(): string;
}
export declare interface EphemeralOvhKubeKubeconfigConfig extends blocks.ProviderChoice {
    readonly serviceName?: string;
    readonly kubeId: string;
    readonly allowDeleted?: boolean | cdktf.IResolvable;
    readonly repairTargets?: readonly string[];
}
export declare interface ExecPlugin {
    readonly command: string;
    readonly args?: string[];
    readonly env?: Record<string, string>;
    readonly apiVersion?: string;
}
export declare interface ExecSettings {
    readonly apiVersion: string;
    readonly command: string;
    readonly args?: string[];
    readonly env?: Record<string, string>;
}
export declare interface FileServerLogin extends NutanixLogin {
    readonly host: string;
}
declare type Fragment = ReturnType<TerraformElement["toTerraform"]>;
export declare interface ICluster extends IConstruct {
    readonly kubeId: string;
    readonly serviceName: string | undefined;
    readonly region: string | undefined;
    readonly provider: TerraformProvider | undefined;
    readonly allowFullReset: boolean;
    readonly kubeconfig: Kubeconfig;
    readonly nodes: IResolvable;
    connect(scope?: Construct, options?: ConnectOptions): ClusterConnection;
    addNodePool(id: string, options: NodePoolOptions): NodePool;
    addLogSubscription(id: string, options: LogSubscriptionOptions): LogSubscription;
    configureOidc(options: OidcOptions): Oidc;
    configureIpRestrictions(options: IpRestrictionsOptions): IpRestrictions;
    setOidc(options: OidcOptions): Oidc;
    setIpRestrictions(options: IpRestrictionsOptions): IpRestrictions;
}
export declare interface IClusterConnection extends IConstruct {
    readonly kubernetes: KubernetesProvider;
    readonly helm: HelmProvider;
    readonly host: string;
    readonly clusterCaCertificate: string;
    readonly caFingerprint: string;
    readonly proxyUrl?: string;
    readonly tlsServerName?: string;
}
export declare interface ImagePullSecretOptions {
    readonly name: string;
    readonly dockerConfigPath: string;
}
export declare interface InCluster {
    readonly cluster: ICluster;
}
export declare class IpRestrictions extends Construct {
    readonly resource: OvhKubeIpRestrictions;
    readonly address: string;
    constructor(scope: Construct, id: string, props: IpRestrictionsProps);
}
export declare interface IpRestrictionsOptions extends ResourceOptions {
    readonly ips: string[];
}
export declare interface IpRestrictionsProps extends IpRestrictionsOptions, InCluster {
}
export declare class IstioRemoteSecret extends RemoteSecret {
    readonly secret: SecretV1;
    constructor(scope: Construct, id: string, props: IstioRemoteSecretProps);
}
export declare interface IstioRemoteSecretProps extends RemoteSecretProps {
    readonly namespace?: string;
}
export declare interface Kubeconfig {
    readonly raw: string;
    readonly host: string;
    readonly clusterCaCertificate: string;
    readonly clientCertificate: string;
    readonly clientKey: string;
    readonly caFingerprint: string;
    readonly expiresAt: string;
}
export declare interface KubeconfigFileProps {
    readonly path: string;
    readonly context?: string;
}
export declare class KubeconfigReset extends Construct {
    readonly resource: OvhKubeKubeconfigReset;
    readonly address: string;
    readonly actionAddress?: string;
    constructor(scope: Construct, id: string, props: KubeconfigResetProps);
}
export declare interface KubeconfigResetProps extends ResetProps {
    readonly rotateAfter?: string;
    readonly window?: RotationWindow;
}
export declare interface KubeconfigUser {
    readonly name: string;
    readonly user: {
        readonly "auth-provider": {
            readonly name: "oidc";
            readonly config: Record<string, string>;
        };
    };
}
declare interface Layout {
    readonly [name: string]: true | Layout;
}
export declare class LinkerdRemoteSecret extends RemoteSecret {
    readonly secret: SecretV1;
    readonly destinationSecret: SecretV1;
    constructor(scope: Construct, id: string, props: LinkerdRemoteSecretProps);
    private restartMirror;
}
export declare interface LinkerdRemoteSecretProps extends RemoteSecretProps {
    readonly namespace?: string;
    readonly controlPlaneNamespace?: string;
    readonly trustDomain?: string;
    readonly clusterDomain?: string;
    readonly mirrorDeployment?: string;
}
export declare class LogSubscription extends Construct {
    readonly resource: OvhKubeLogSubscription;
    readonly address: string;
    constructor(scope: Construct, id: string, props: LogSubscriptionProps);
}
export declare interface LogSubscriptionOptions extends ResourceOptions {
    readonly streamId: string;
    readonly kind?: string;
}
export declare interface LogSubscriptionProps extends LogSubscriptionOptions, InCluster {
}
export declare class Manifests extends Construct implements ITerraformDependable {
    readonly fqn: string;
    private readonly props;
    constructor(scope: Construct, id: string, props: ManifestsProps);
    private readObjects;
    private declare;
}
export declare interface ManifestsProps {
    readonly connection: IClusterConnection;
    readonly files?: string[];
    readonly recursive?: boolean;
    readonly objects?: Record<string, unknown>[];
    readonly namespace?: string;
    readonly dependsOn?: ITerraformDependable[];
    readonly wait?: boolean;
    readonly timeoutSeconds?: number;
    readonly deleteCrds?: boolean;
    readonly deleteNamespaces?: boolean;
    readonly takeOwnership?: boolean;
    readonly releaseNamespace?: string;
}
export declare class NodePool extends Construct {
    readonly resource: OvhKubeNodePool;
    readonly address: string;
    private readonly cluster;
    private nodesData?;
    constructor(scope: Construct, id: string, props: NodePoolProps);
    get nodes(): IResolvable;
}
export declare interface NodePoolOptions extends OvhKubeNodePoolSettings, ResourceOptions {
    readonly name?: string;
}
export declare interface NodePoolProps extends NodePoolOptions, InCluster {
}
export declare class NutanixCredentials extends Construct {
    #private;
    static fromFile(scope: Construct, id: string, props?: NutanixCredentialsFileProps): NutanixCredentials;
    constructor(scope: Construct, id: string, props: NutanixCredentialsProps);
}
export declare interface NutanixCredentialsFileProps extends CsiLoginOptions {
    readonly path?: string;
}
export declare interface NutanixCredentialsProps extends CsiLoginOptions {
    readonly prismCentral?: NutanixLogin;
    readonly prismElements?: readonly PrismElementLogin[];
}
export declare class NutanixCsi extends Construct {
    readonly namespace: string;
    readonly secretName: string;
    readonly storageClassNames: string[];
    readonly helmValues: Record<string, unknown>;
    readonly release?: Release;
    constructor(scope: Construct, id: string, props: NutanixCsiProps);
    private workload;
    private deliverDirectly;
    private deliverThroughSet;
}
export declare interface NutanixCsiChart {
    readonly version?: string;
    readonly name?: string;
    readonly repository?: string;
    readonly values?: Readonly<Record<string, unknown>>;
    readonly install?: boolean;
}
export declare interface NutanixCsiClusterResourceSet extends ClusterResourceSetOptions {
    readonly name?: string;
}
export declare interface NutanixCsiProps {
    readonly connection?: IClusterConnection;
    readonly credentials: NutanixCredentials;
    readonly prism: PrismEndpoint;
    readonly storageContainer?: string;
    readonly storageClasses?: readonly NutanixStorageClass[];
    readonly chart?: NutanixCsiChart;
    readonly namespace?: string;
    readonly createNamespace?: boolean;
    readonly secretName?: string;
    readonly clusterResourceSet?: NutanixCsiClusterResourceSet;
    readonly dependsOn?: ITerraformDependable[];
}
export declare interface NutanixDynamicFileClass extends NutanixStorageClassOptions {
    readonly type: "dynamicfile";
    readonly nfsServerName: string;
    readonly squashType?: "none" | "root-squash" | "all-squash";
}
export declare interface NutanixFileClass extends NutanixStorageClassOptions {
    readonly type: "file";
    readonly nfsServer: string;
    readonly nfsPath: string;
}
export declare interface NutanixLogin {
    readonly username: string;
    readonly password: string;
}
export declare type NutanixStorageClass = NutanixVolumeClass | NutanixFileClass | NutanixDynamicFileClass;
export declare interface NutanixStorageClassOptions {
    readonly name?: string;
    readonly isDefault?: boolean;
    readonly reclaimPolicy?: "Delete" | "Retain";
    readonly volumeBindingMode?: "WaitForFirstConsumer" | "Immediate";
    readonly allowVolumeExpansion?: boolean;
    readonly parameters?: Readonly<Record<string, string>>;
}
export declare interface NutanixVolumeClass extends NutanixStorageClassOptions {
    readonly type: "volume";
    readonly storageContainer: string;
    readonly fsType?: string;
}
export declare class Oidc extends Construct {
    readonly resource: OvhKubeOidc;
    readonly address: string;
    constructor(scope: Construct, id: string, props: OidcProps);
}
export declare interface OidcOptions extends ResourceOptions {
    readonly issuerUrl: string;
    readonly clientId: string;
    readonly usernameClaim?: string;
    readonly usernamePrefix?: string;
    readonly groupsClaim?: string[];
    readonly groupsPrefix?: string;
    readonly requiredClaim?: string[];
    readonly signingAlgorithms?: string[];
    readonly caContent?: string;
}
export declare interface OidcProps extends OidcOptions, InCluster {
}
export declare interface OidcSubjects {
    readonly issuerUrl: string;
    readonly clientId: string;
    readonly users?: string[];
    readonly groups?: string[];
    readonly extraScopes?: string[];
}
export declare class OpenShiftCredentials extends Construct {
    readonly secrets: SecretReference[];
    readonly requestManifests: Record<string, unknown>[];
    constructor(scope: Construct, id: string, props: OpenShiftCredentialsProps);
}
export declare interface OpenShiftCredentialsProps {
    readonly connection: IClusterConnection;
    readonly credentials: NutanixCredentials;
    readonly requestsDirectory?: string;
    readonly requests?: readonly CredentialsRequest[];
    readonly enableTechPreview?: boolean;
    readonly mode?: "Manual" | "Passthrough" | "Mint";
    readonly rootSecret?: SecretReference;
    readonly upgradeableTo?: string;
    readonly createNamespaces?: readonly string[];
    readonly dependsOn?: ITerraformDependable[];
}
export declare class OvhKubeCluster extends blocks.ResourceBlock {
    constructor(scope: Construct, id: string, config: OvhKubeClusterConfig);
    get serviceName(): string;
    get name(): string;
    get region(): string;
    get version(): string;
    get plan(): string;
    get updatePolicy(): string;
    get kubeProxyMode(): string;
    get privateNetworkId(): string;
    get nodesSubnetId(): string;
    get loadBalancersSubnetId(): string;
    get disablePublicNetworking(): cdktf.IResolvable;
    get privateNetworkConfiguration(): cdktf.IResolvable;
    get ipAllocationPolicy(): cdktf.IResolvable;
    get customizationApiserver(): cdktf.IResolvable;
    get customizationKubeProxy(): cdktf.IResolvable;
    get customizationCilium(): cdktf.IResolvable;
    get id(): string;
    get status(): string;
    get url(): string;
    get nodesUrl(): string;
    get isUpToDate(): cdktf.IResolvable;
    get controlPlaneIsUpToDate(): cdktf.IResolvable;
    get nextUpgradeVersions(): string[];
    get patchTrigger(): string;
    get deletionProtection(): cdktf.IResolvable;
    get allowDuplicateName(): cdktf.IResolvable;
    get storeKubeconfig(): cdktf.IResolvable;
    get kubeconfig(): string;
    get kubeconfigAttributes(): cdktf.IResolvable;
    get importAs(): string;
    get resumable(): cdktf.IResolvable;
    get pending(): string;
    get timeouts(): cdktf.IResolvable;
}
export declare interface OvhKubeClusterConfig extends cdktf.TerraformMetaArguments, OvhKubeClusterSettings {
    readonly name?: string;
    readonly deletionProtection?: boolean | cdktf.IResolvable;
    readonly storeKubeconfig?: boolean | cdktf.IResolvable;
    readonly importAs?: string;
    readonly resumable?: boolean | cdktf.IResolvable;
    readonly timeouts?: OvhKubeClusterTimeouts;
}
export declare interface OvhKubeClusterCustomizationApiserver {
    readonly admissionplugins?: OvhKubeClusterCustomizationApiserverAdmissionplugins;
}
export declare interface OvhKubeClusterCustomizationApiserverAdmissionplugins {
    readonly enabled?: readonly string[];
    readonly disabled?: readonly string[];
}
export declare interface OvhKubeClusterCustomizationCilium {
    readonly clusterId?: number;
    readonly clusterMesh?: OvhKubeClusterCustomizationCiliumClusterMesh;
    readonly hubble?: OvhKubeClusterCustomizationCiliumHubble;
}
export declare interface OvhKubeClusterCustomizationCiliumClusterMesh {
    readonly enabled?: boolean | cdktf.IResolvable;
    readonly apiServer?: OvhKubeClusterCustomizationCiliumClusterMeshApiServer;
}
export declare interface OvhKubeClusterCustomizationCiliumClusterMeshApiServer {
    readonly nodePort?: number;
    readonly serviceType?: string;
}
export declare interface OvhKubeClusterCustomizationCiliumHubble {
    readonly enabled?: boolean | cdktf.IResolvable;
    readonly relay?: OvhKubeClusterCustomizationCiliumHubbleRelay;
    readonly ui?: OvhKubeClusterCustomizationCiliumHubbleUi;
}
export declare interface OvhKubeClusterCustomizationCiliumHubbleRelay {
    readonly enabled?: boolean | cdktf.IResolvable;
}
export declare interface OvhKubeClusterCustomizationCiliumHubbleUi {
    readonly enabled?: boolean | cdktf.IResolvable;
    readonly backendResources?: OvhKubeClusterCustomizationCiliumHubbleUiBackendResources;
    readonly frontendResources?: OvhKubeClusterCustomizationCiliumHubbleUiFrontendResources;
}
export declare interface OvhKubeClusterCustomizationCiliumHubbleUiBackendResources {
    readonly limits?: OvhKubeClusterCustomizationCiliumHubbleUiBackendResourcesLimits;
    readonly requests?: OvhKubeClusterCustomizationCiliumHubbleUiBackendResourcesRequests;
}
export declare interface OvhKubeClusterCustomizationCiliumHubbleUiBackendResourcesLimits {
    readonly cpu?: string;
    readonly memory?: string;
}
export declare interface OvhKubeClusterCustomizationCiliumHubbleUiBackendResourcesRequests {
    readonly cpu?: string;
    readonly memory?: string;
}
export declare interface OvhKubeClusterCustomizationCiliumHubbleUiFrontendResources {
    readonly limits?: OvhKubeClusterCustomizationCiliumHubbleUiFrontendResourcesLimits;
    readonly requests?: OvhKubeClusterCustomizationCiliumHubbleUiFrontendResourcesRequests;
}
export declare interface OvhKubeClusterCustomizationCiliumHubbleUiFrontendResourcesLimits {
    readonly cpu?: string;
    readonly memory?: string;
}
export declare interface OvhKubeClusterCustomizationCiliumHubbleUiFrontendResourcesRequests {
    readonly cpu?: string;
    readonly memory?: string;
}
export declare interface OvhKubeClusterCustomizationKubeProxy {
    readonly iptables?: OvhKubeClusterCustomizationKubeProxyIptables;
    readonly ipvs?: OvhKubeClusterCustomizationKubeProxyIpvs;
}
export declare interface OvhKubeClusterCustomizationKubeProxyIptables {
    readonly minSyncPeriod?: string;
    readonly syncPeriod?: string;
}
export declare interface OvhKubeClusterCustomizationKubeProxyIpvs {
    readonly minSyncPeriod?: string;
    readonly syncPeriod?: string;
    readonly scheduler?: string;
    readonly tcpTimeout?: string;
    readonly tcpFinTimeout?: string;
    readonly udpTimeout?: string;
}
export declare interface OvhKubeClusterIpAllocationPolicy {
    readonly podsIpv4Cidr?: string;
    readonly servicesIpv4Cidr?: string;
}
export declare interface OvhKubeClusterPrivateNetworkConfiguration {
    readonly defaultVrackGateway?: string;
    readonly privateNetworkRoutingAsDefault?: boolean | cdktf.IResolvable;
    readonly useUserGateway?: boolean | cdktf.IResolvable;
}
export declare interface OvhKubeClusterSettings {
    readonly serviceName?: string;
    readonly region: string;
    readonly version?: string;
    readonly plan?: string;
    readonly updatePolicy?: string;
    readonly kubeProxyMode?: string;
    readonly privateNetworkId?: string;
    readonly nodesSubnetId?: string;
    readonly loadBalancersSubnetId?: string;
    readonly disablePublicNetworking?: boolean | cdktf.IResolvable;
    readonly privateNetworkConfiguration?: OvhKubeClusterPrivateNetworkConfiguration;
    readonly ipAllocationPolicy?: OvhKubeClusterIpAllocationPolicy;
    readonly customizationApiserver?: OvhKubeClusterCustomizationApiserver;
    readonly customizationKubeProxy?: OvhKubeClusterCustomizationKubeProxy;
    readonly customizationCilium?: OvhKubeClusterCustomizationCilium;
    readonly patchTrigger?: string;
    readonly allowDuplicateName?: boolean | cdktf.IResolvable;
}
export declare interface OvhKubeClusterTimeouts {
    readonly create?: string;
    readonly update?: string;
    readonly delete?: string;
    readonly default?: string;
}
export declare class OvhKubeConnection extends blocks.ResourceBlock {
    constructor(scope: Construct, id: string, config: OvhKubeConnectionConfig);
    get serviceName(): string;
    get kubeId(): string;
    get managed(): cdktf.IResolvable;
    get afterRotation(): string;
    get afterWipe(): string;
    get planningServiceName(): string;
    get planningKubeId(): string;
    get contents(): string;
    get host(): string;
    get clusterCaCertificate(): string;
    get caFingerprint(): string;
}
export declare interface OvhKubeConnectionConfig extends cdktf.TerraformMetaArguments {
    readonly serviceName?: string;
    readonly kubeId: string;
    readonly managed?: boolean | cdktf.IResolvable;
    readonly afterRotation?: string;
    readonly afterWipe?: string;
}
export declare class OvhKubeIpRestrictions extends blocks.ResourceBlock {
    constructor(scope: Construct, id: string, config: OvhKubeIpRestrictionsConfig);
    get serviceName(): string;
    get kubeId(): string;
    get id(): string;
    get restoreAfter(): string;
    get clusterReplaceable(): cdktf.IResolvable;
    get pending(): string;
    get timeouts(): cdktf.IResolvable;
    get ips(): string[];
}
export declare interface OvhKubeIpRestrictionsConfig extends cdktf.TerraformMetaArguments {
    readonly serviceName?: string;
    readonly kubeId: string;
    readonly restoreAfter?: string;
    readonly clusterReplaceable?: boolean | cdktf.IResolvable;
    readonly timeouts?: OvhKubeIpRestrictionsTimeouts;
    readonly ips: readonly string[];
}
export declare interface OvhKubeIpRestrictionsTimeouts {
    readonly create?: string;
    readonly update?: string;
    readonly delete?: string;
    readonly default?: string;
}
export declare class OvhKubeKubeconfigReset extends blocks.ResourceBlock {
    constructor(scope: Construct, id: string, config: OvhKubeKubeconfigResetConfig);
    get serviceName(): string;
    get kubeId(): string;
    get triggers(): Record<string, string>;
    get skip(): cdktf.IResolvable;
    get guardKey(): string;
    get movedFrom(): string;
    get witnessed(): cdktf.IResolvable;
    get resetId(): string;
    get notice(): string;
    get fired(): cdktf.IResolvable;
    get resumable(): cdktf.IResolvable;
    get pending(): cdktf.IResolvable;
    get timeouts(): cdktf.IResolvable;
    get declarationId(): string;
    get rotateAfter(): string;
    get window(): cdktf.IResolvable;
    get declaredAt(): string;
}
export declare interface OvhKubeKubeconfigResetConfig extends cdktf.TerraformMetaArguments {
    readonly serviceName?: string;
    readonly kubeId: string;
    readonly triggers?: Readonly<Record<string, string>>;
    readonly skip?: boolean | cdktf.IResolvable;
    readonly guardKey?: string;
    readonly movedFrom?: string;
    readonly witnessed?: boolean | cdktf.IResolvable;
    readonly resumable?: boolean | cdktf.IResolvable;
    readonly timeouts?: OvhKubeKubeconfigResetTimeouts;
    readonly rotateAfter?: string;
    readonly window?: OvhKubeKubeconfigResetWindow;
    readonly declaredAt?: string;
}
export declare interface OvhKubeKubeconfigResetTimeouts {
    readonly create?: string;
    readonly update?: string;
    readonly delete?: string;
    readonly default?: string;
}
export declare interface OvhKubeKubeconfigResetWindow {
    readonly days?: readonly string[];
    readonly start: string;
    readonly duration: string;
    readonly timeZone?: string;
}
export declare class OvhKubeLogSubscription extends blocks.ResourceBlock {
    constructor(scope: Construct, id: string, config: OvhKubeLogSubscriptionConfig);
    get serviceName(): string;
    get kubeId(): string;
    get kind(): string;
    get streamId(): string;
    get id(): string;
    get subscriptionId(): string;
    get createdAt(): string;
    get updatedAt(): string;
    get resource(): cdktf.IResolvable;
    get restoreAfter(): string;
    get clusterReplaceable(): cdktf.IResolvable;
    get resumable(): cdktf.IResolvable;
    get pending(): cdktf.IResolvable;
    get timeouts(): cdktf.IResolvable;
}
export declare interface OvhKubeLogSubscriptionConfig extends cdktf.TerraformMetaArguments {
    readonly serviceName?: string;
    readonly kubeId: string;
    readonly kind: string;
    readonly streamId: string;
    readonly restoreAfter?: string;
    readonly clusterReplaceable?: boolean | cdktf.IResolvable;
    readonly resumable?: boolean | cdktf.IResolvable;
    readonly timeouts?: OvhKubeLogSubscriptionTimeouts;
}
export declare interface OvhKubeLogSubscriptionTimeouts {
    readonly create?: string;
    readonly update?: string;
    readonly delete?: string;
    readonly default?: string;
}
export declare class OvhKubeManifests extends blocks.ResourceBlock {
    constructor(scope: Construct, id: string, config: OvhKubeManifestsConfig);
    get name(): string;
    get objects(): Record<string, string>;
    get secrets(): Record<string, string>;
    get owner(): string;
    get wait(): cdktf.IResolvable;
    get timeoutSeconds(): number;
    get takeOwnership(): cdktf.IResolvable;
    get deleteCrds(): cdktf.IResolvable;
    get deleteNamespaces(): cdktf.IResolvable;
    get restoreAfter(): string;
    get resumable(): cdktf.IResolvable;
    get failure(): string;
    get drift(): Record<string, string>;
    get secretFields(): Record<string, string>;
    get inventory(): string;
}
export declare interface OvhKubeManifestsConfig extends cdktf.TerraformMetaArguments {
    readonly name: string;
    readonly objects?: Readonly<Record<string, string>>;
    readonly secrets?: Readonly<Record<string, string>>;
    readonly owner?: string;
    readonly wait?: boolean | cdktf.IResolvable;
    readonly timeoutSeconds?: number;
    readonly takeOwnership?: boolean | cdktf.IResolvable;
    readonly deleteCrds?: boolean | cdktf.IResolvable;
    readonly deleteNamespaces?: boolean | cdktf.IResolvable;
    readonly restoreAfter?: string;
    readonly resumable?: boolean | cdktf.IResolvable;
}
export declare class OvhKubeNodePool extends blocks.ResourceBlock {
    constructor(scope: Construct, id: string, config: OvhKubeNodePoolConfig);
    get serviceName(): string;
    get kubeId(): string;
    get name(): string;
    get flavorName(): string;
    get antiAffinity(): cdktf.IResolvable;
    get monthlyBilled(): cdktf.IResolvable;
    get availabilityZones(): string[];
    get autoscale(): cdktf.IResolvable;
    get desiredNodes(): number;
    get minNodes(): number;
    get maxNodes(): number;
    get autoscalingScaleDownUnneededTimeSeconds(): number;
    get autoscalingScaleDownUnreadyTimeSeconds(): number;
    get autoscalingScaleDownUtilizationThreshold(): number;
    get attachFloatingIps(): cdktf.IResolvable;
    get template(): cdktf.IResolvable;
    get id(): string;
    get flavor(): string;
    get projectId(): string;
    get status(): string;
    get sizeStatus(): string;
    get currentNodes(): number;
    get availableNodes(): number;
    get upToDateNodes(): number;
    get createdAt(): string;
    get updatedAt(): string;
    get namePrefix(): string;
    get region(): string;
    get restoreAfter(): string;
    get clusterReplaceable(): cdktf.IResolvable;
    get importAs(): string;
    get retiringIds(): string[];
    get resumable(): cdktf.IResolvable;
    get pending(): string;
    get timeouts(): cdktf.IResolvable;
}
export declare interface OvhKubeNodePoolAttachFloatingIps {
    readonly enabled: boolean | cdktf.IResolvable;
}
export declare interface OvhKubeNodePoolConfig extends cdktf.TerraformMetaArguments, OvhKubeNodePoolSettings {
    readonly serviceName?: string;
    readonly kubeId: string;
    readonly name?: string;
    readonly namePrefix?: string;
    readonly region?: string;
    readonly restoreAfter?: string;
    readonly clusterReplaceable?: boolean | cdktf.IResolvable;
    readonly importAs?: string;
    readonly resumable?: boolean | cdktf.IResolvable;
    readonly timeouts?: OvhKubeNodePoolTimeouts;
}
export declare interface OvhKubeNodePoolSettings {
    readonly flavorName: string;
    readonly antiAffinity?: boolean | cdktf.IResolvable;
    readonly monthlyBilled?: boolean | cdktf.IResolvable;
    readonly availabilityZones?: readonly string[];
    readonly autoscale?: boolean | cdktf.IResolvable;
    readonly desiredNodes?: number;
    readonly minNodes?: number;
    readonly maxNodes?: number;
    readonly autoscalingScaleDownUnneededTimeSeconds?: number;
    readonly autoscalingScaleDownUnreadyTimeSeconds?: number;
    readonly autoscalingScaleDownUtilizationThreshold?: number;
    readonly attachFloatingIps?: OvhKubeNodePoolAttachFloatingIps;
    readonly template?: OvhKubeNodePoolTemplate;
}
export declare interface OvhKubeNodePoolTemplate {
    readonly metadata?: OvhKubeNodePoolTemplateMetadata;
    readonly spec?: OvhKubeNodePoolTemplateSpec;
}
export declare interface OvhKubeNodePoolTemplateMetadata {
    readonly labels?: Readonly<Record<string, string>>;
    readonly annotations?: Readonly<Record<string, string>>;
    readonly finalizers?: readonly string[];
}
export declare interface OvhKubeNodePoolTemplateSpec {
    readonly taints?: readonly OvhKubeNodePoolTemplateSpecTaints[];
    readonly unschedulable?: boolean | cdktf.IResolvable;
}
export declare interface OvhKubeNodePoolTemplateSpecTaints {
    readonly key: string;
    readonly value?: string;
    readonly effect: string;
}
export declare interface OvhKubeNodePoolTimeouts {
    readonly create?: string;
    readonly update?: string;
    readonly delete?: string;
    readonly default?: string;
}
export declare class OvhKubeOidc extends blocks.ResourceBlock {
    constructor(scope: Construct, id: string, config: OvhKubeOidcConfig);
    get serviceName(): string;
    get kubeId(): string;
    get id(): string;
    get restoreAfter(): string;
    get clusterReplaceable(): cdktf.IResolvable;
    get pending(): string;
    get timeouts(): cdktf.IResolvable;
    get clientId(): string;
    get issuerUrl(): string;
    get oidcUsernameClaim(): string;
    get oidcUsernamePrefix(): string;
    get oidcGroupsClaim(): string[];
    get oidcGroupsPrefix(): string;
    get oidcRequiredClaim(): string[];
    get oidcSigningAlgs(): string[];
    get oidcCaContent(): string;
}
export declare interface OvhKubeOidcConfig extends cdktf.TerraformMetaArguments {
    readonly serviceName?: string;
    readonly kubeId: string;
    readonly restoreAfter?: string;
    readonly clusterReplaceable?: boolean | cdktf.IResolvable;
    readonly timeouts?: OvhKubeOidcTimeouts;
    readonly clientId: string;
    readonly issuerUrl: string;
    readonly oidcUsernameClaim?: string;
    readonly oidcUsernamePrefix?: string;
    readonly oidcGroupsClaim?: readonly string[];
    readonly oidcGroupsPrefix?: string;
    readonly oidcRequiredClaim?: readonly string[];
    readonly oidcSigningAlgs?: readonly string[];
    readonly oidcCaContent?: string;
}
export declare interface OvhKubeOidcTimeouts {
    readonly create?: string;
    readonly update?: string;
    readonly delete?: string;
    readonly default?: string;
}
export declare class OvhKubeProvider extends OvhKubeProviderBinding {
    private readonly props;
    constructor(scope: Construct, id: string, props?: OvhKubeProviderProps);
    protected synthesizeAttributes(): Record<string, unknown>;
}
declare class OvhKubeProviderBinding extends blocks.ProviderBlock {
    constructor(scope: Construct, id: string, config: OvhKubeProviderProps);
}
export declare interface OvhKubeProviderBindingKubernetes {
    readonly host?: string;
    readonly clusterCaCertificate?: string;
    readonly clientCertificate?: string;
    readonly clientKey?: string;
    readonly token?: string;
    readonly exec?: OvhKubeProviderBindingKubernetesExec;
    readonly proxyUrl?: string;
    readonly tlsServerName?: string;
    readonly configPath?: string;
    readonly configContext?: string;
}
export declare interface OvhKubeProviderBindingKubernetesExec {
    readonly apiVersion: string;
    readonly command: string;
    readonly args?: readonly string[];
    readonly env?: Readonly<Record<string, string>>;
}
export declare interface OvhKubeProviderBindingManifests {
    readonly name: string;
    readonly objects: readonly string[];
    readonly sources?: Readonly<Record<string, string>>;
    readonly helmNamespace?: string;
    readonly helmSuffix?: string;
}
export declare interface OvhKubeProviderProps extends blocks.ProviderAlias {
    readonly endpoint?: string;
    readonly profile?: string;
    readonly applicationKey?: string;
    readonly applicationSecret?: string;
    readonly consumerKey?: string;
    readonly clientId?: string;
    readonly clientSecret?: string;
    readonly accessToken?: string;
    readonly userAgentExtra?: string;
    readonly httpHeaders?: Readonly<Record<string, string>>;
    readonly apiRateLimit?: number;
    readonly settleTime?: string;
    readonly importKubeconfig?: boolean | cdktf.IResolvable;
    readonly kubernetes?: OvhKubeProviderBindingKubernetes;
    readonly manifests?: readonly OvhKubeProviderBindingManifests[];
}
export declare class OvhKubeReset extends blocks.ResourceBlock {
    constructor(scope: Construct, id: string, config: OvhKubeResetConfig);
    get serviceName(): string;
    get kubeId(): string;
    get triggers(): Record<string, string>;
    get skip(): cdktf.IResolvable;
    get guardKey(): string;
    get movedFrom(): string;
    get witnessed(): cdktf.IResolvable;
    get resetId(): string;
    get notice(): string;
    get fired(): cdktf.IResolvable;
    get resumable(): cdktf.IResolvable;
    get pending(): cdktf.IResolvable;
    get timeouts(): cdktf.IResolvable;
    get contentsId(): string;
    get liveContentsId(): string;
    get settledTriggers(): string[];
    get workerNodesPolicy(): string;
    get allowFullReset(): cdktf.IResolvable;
}
export declare interface OvhKubeResetConfig extends cdktf.TerraformMetaArguments {
    readonly serviceName?: string;
    readonly kubeId: string;
    readonly triggers?: Readonly<Record<string, string>>;
    readonly skip?: boolean | cdktf.IResolvable;
    readonly guardKey?: string;
    readonly movedFrom?: string;
    readonly witnessed?: boolean | cdktf.IResolvable;
    readonly resumable?: boolean | cdktf.IResolvable;
    readonly timeouts?: OvhKubeResetTimeouts;
    readonly workerNodesPolicy?: string;
    readonly allowFullReset?: boolean | cdktf.IResolvable;
}
export declare interface OvhKubeResetTimeouts {
    readonly create?: string;
    readonly update?: string;
    readonly delete?: string;
    readonly default?: string;
}
export declare class OvhKubeResetWitness extends blocks.ResourceBlock {
    constructor(scope: Construct, id: string, config: OvhKubeResetWitnessConfig);
    get serviceName(): string;
    get kubeId(): string;
    get kind(): string;
    get guardKey(): string;
    get ownAddress(): string;
    get afterReset(): string;
    get declarationId(): string;
    get settledTriggers(): string[];
    get knownTriggers(): string[];
    get resetId(): string;
    get pending(): cdktf.IResolvable;
    get ipRestrictions(): string[];
    get caFingerprint(): string;
    get contentsId(): string;
    get restrictionsLost(): cdktf.IResolvable;
    get timeouts(): cdktf.IResolvable;
}
export declare interface OvhKubeResetWitnessConfig extends cdktf.TerraformMetaArguments {
    readonly serviceName?: string;
    readonly kubeId: string;
    readonly kind: string;
    readonly guardKey: string;
    readonly ownAddress?: string;
    readonly afterReset?: string;
    readonly declarationId?: string;
    readonly settledTriggers?: readonly string[];
    readonly timeouts?: OvhKubeResetWitnessTimeouts;
}
export declare interface OvhKubeResetWitnessTimeouts {
    readonly create?: string;
    readonly update?: string;
    readonly delete?: string;
    readonly default?: string;
}
declare abstract class PassThroughBlock extends TerraformElement {
    private readonly keyword;
    private readonly type;
    protected readonly arguments: Record<string, unknown>;
    private readonly provider?;
    constructor(scope: Construct, id: string, keyword: string, type: BlockType, config: ProviderChoice);
    get address(): string;
    toTerraform(): Fragment;
    protected abstract body(): object;
}
declare const POD_SECURITY_LEVELS: readonly [
    "privileged",
    "baseline",
    "restricted"
];
export declare type PodSecurityLevel = (typeof POD_SECURITY_LEVELS)[number];
export declare interface PodSecurityOptions {
    readonly enforce?: PodSecurityLevel;
    readonly audit?: PodSecurityLevel;
    readonly warn?: PodSecurityLevel;
}
export declare interface PrismElementLogin extends NutanixLogin {
    readonly name: string;
}
export declare interface PrismEndpoint {
    readonly kind: "central" | "element";
    readonly endpoint: string;
    readonly port?: number;
    readonly name?: string;
}
declare interface ProviderAlias {
    readonly alias?: string;
}
declare abstract class ProviderBlock extends TerraformProvider {
    private readonly arguments;
    private aliasName?;
    constructor(scope: Construct, id: string, type: BlockType, config: ProviderAlias);
    get alias(): string | undefined;
    set alias(alias: string | undefined);
    toTerraform(): Fragment;
}
declare interface ProviderChoice {
    readonly provider?: TerraformProvider;
}
export declare interface ProviderSettings {
    readonly host?: string;
    readonly clusterCaCertificate?: string;
    readonly clientCertificate?: string;
    readonly clientKey?: string;
    readonly token?: string;
    readonly exec?: ExecSettings;
    readonly proxyUrl?: string;
    readonly tlsServerName?: string;
    readonly configPath?: string;
    readonly configContext?: string;
}
export declare class ProviderVersions extends Construct {
    constructor(scope: Construct, id: string, props: ProviderVersionsProps);
}
export declare interface ProviderVersionsProps {
    readonly kubernetes?: string;
    readonly helm?: string;
}
declare abstract class RemoteSecret extends Construct {
    private readonly props;
    readonly access: ClusterAccess;
    protected readonly endpoint: Endpoint;
    protected constructor(scope: Construct, id: string, props: RemoteSecretProps, rights: Rights);
    get address(): string;
    protected store(id: string, { name, namespace, type, labels, annotations, data }: SecretContent): SecretV1;
}
export declare interface RemoteSecretProps extends AccessOptions {
    readonly consumer: IClusterConnection;
    readonly clusterName: string;
    readonly labels?: Record<string, string>;
}
export declare interface ResetProps extends InCluster, ResourceOptions {
    readonly triggers?: Readonly<Record<string, string>>;
    readonly action?: boolean;
}
declare abstract class ResourceBlock extends TerraformResource {
    private readonly arguments;
    constructor(scope: Construct, id: string, type: BlockType, config: TerraformMetaArguments);
    get address(): string;
    protected synthesizeAttributes(): Record<string, unknown>;
}
export declare interface ResourceOptions {
    readonly addressPath?: string;
    readonly movedFrom?: string;
    readonly importId?: string;
    readonly timeouts?: Timeouts;
    readonly dependsOn?: ITerraformDependable[];
}
export declare interface RevisionOptions {
    readonly revisionKey?: string;
    readonly revision?: string;
}
declare type Rights = Pick<ClusterAccessProps, "clusterWide" | "namespaces" | "role">;
export declare interface RotationWindow {
    readonly days?: string[];
    readonly start: string;
    readonly duration: string;
    readonly timeZone?: string;
}
declare interface SecretContent {
    readonly name: string;
    readonly namespace: string;
    readonly type?: string;
    readonly labels?: Record<string, string>;
    readonly annotations?: Record<string, string>;
    readonly data: Record<string, string | undefined>;
}
export declare interface SecretReference {
    readonly namespace: string;
    readonly name: string;
}
export declare class ServiceAccountToken extends Construct {
    readonly serviceAccount: ServiceAccountV1;
    readonly secret: SecretV1;
    readonly name: string;
    readonly namespace: string;
    readonly token: string;
    readonly clusterCaCertificate: string;
    readonly expiresAt?: string;
    constructor(scope: Construct, id: string, props: ServiceAccountTokenProps);
    get address(): string;
}
export declare interface ServiceAccountTokenProps extends TokenOptions {
    readonly connection: IClusterConnection;
    readonly namespace: string;
    readonly name?: string;
    readonly dependsOn?: ITerraformDependable[];
}
export declare interface Timeouts {
    readonly create?: string;
    readonly update?: string;
    readonly delete?: string;
    readonly default?: string;
}
export declare interface TokenOptions {
    readonly reissueOnRotation?: boolean;
    readonly tokenLifetimeSeconds?: number;
    readonly renewAfterSeconds?: number;
    readonly tokenTimeoutSeconds?: number;
}
export declare class UserWorkspace extends Construct {
    private readonly props;
    readonly namespace: string;
    readonly resources: TerraformResource[];
    private readonly settings;
    private renderedKubeconfig?;
    constructor(scope: Construct, id: string, props: UserWorkspaceProps);
    get kubeconfigUserEntry(): Record<string, unknown>;
    get kubeconfigUser(): KubeconfigUser;
    get kubeconfig(): string;
    private checkTokens;
    private withoutDockerConfig;
    private release;
}
export declare interface UserWorkspaceProps extends WorkspaceOptions, EndpointOptions {
    readonly connection: IClusterConnection;
    readonly username: string;
    readonly oidc?: WorkspaceOidcOptions;
}
export declare class WorkspaceBootstrapAccount extends Construct {
    readonly kubeconfig: string;
    readonly serviceAccountToken: ServiceAccountToken;
    constructor(scope: Construct, id: string, props: WorkspaceBootstrapAccountProps);
}
export declare interface WorkspaceBootstrapAccountProps extends WorkspaceOptions, TokenOptions, EndpointOptions {
    readonly connection: IClusterConnection;
    readonly allowHelmReleases?: boolean;
}
export declare interface WorkspaceOidcOptions {
    readonly issuerUrl?: string;
    readonly clientId?: string;
    readonly clientSecret?: string;
    readonly usernamePrefix?: string;
}
export declare interface WorkspaceOptions {
    readonly hookEnv?: string;
    readonly namespacePrefix?: string;
    readonly allowCidr?: string;
    readonly imagePullSecret?: ImagePullSecretOptions;
    readonly parts?: WorkspacePart[];
    readonly variables?: Record<string, string>;
}
export declare class WorkspacePart {
    static jobPodReaper(): WorkspacePart;
    static podSecurity(options: PodSecurityOptions): WorkspacePart;
    static podSecurityPolicy(): never;
    static templates(path: string): WorkspacePart;
    private constructor();
}
export declare class WorkspaceRoles extends Construct {
    readonly resources: TerraformResource[];
    constructor(scope: Construct, id: string, props: WorkspaceRolesProps);
}
export declare interface WorkspaceRolesProps {
    readonly connection: IClusterConnection;
}
export {};
