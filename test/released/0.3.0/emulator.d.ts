export declare interface AccessRule {
    readonly method: "GET" | "POST" | "PUT" | "DELETE";
    readonly path: string;
}
export declare type AuthenticationMode = "accessToken" | "oauth2" | "applicationKey";
export declare type Behaviour = {
    -readonly [Name in keyof typeof behaviourSwitches]: (typeof behaviourSwitches)[Name][number];
};
export declare const behaviourSwitches: {
    readonly oauthClientAuthentication: readonly [
        "basicOrForm",
        "basic"
    ];
    readonly timestampToleranceSeconds: readonly [
        180,
        30
    ];
    readonly badTokenStatus: readonly [
        401,
        403
    ];
    readonly badInputStatus: readonly [
        400,
        412,
        422
    ];
    readonly unknownProjectStatus: readonly [
        404,
        403
    ];
    readonly busyStatus: readonly [
        400,
        409,
        422
    ];
    readonly retryAfterHeader: readonly [
        false,
        true
    ];
    readonly errorShape: readonly [
        "class",
        "errorCode"
    ];
    readonly voidReply: readonly [
        "null",
        "empty"
    ];
    readonly statusChange: readonly [
        "immediate",
        "late"
    ];
    readonly creationStatus: readonly [
        "INSTALLING",
        "UNKNOWN"
    ];
    readonly changeStatus: readonly [
        "REDEPLOYING",
        "UPDATING",
        "INSTALLING"
    ];
    readonly deletedCluster: readonly [
        "notFound",
        "readable"
    ];
    readonly clusterNames: readonly [
        "any",
        "checked"
    ];
    readonly createdKubeProxyMode: readonly [
        "asked",
        "other"
    ];
    readonly versionSuffix: readonly [
        false,
        true
    ];
    readonly noUpgradeVersions: readonly [
        "empty",
        "null"
    ];
    readonly nextMinorUnderNeverUpdate: readonly [
        "refused",
        "accepted"
    ];
    readonly oldestVersion: readonly [
        "offered",
        "withdrawn"
    ];
    readonly customizationUpdate: readonly [
        "merges",
        "replaces"
    ];
    readonly unsetKubeProxy: readonly [
        "empty",
        "null"
    ];
    readonly zeroDuration: readonly [
        "P0D",
        "PT0S"
    ];
    readonly wholeMinutes: readonly [
        "asSent",
        "respelled"
    ];
    readonly clientCertificate: readonly [
        "fresh",
        "reused"
    ];
    readonly kubeconfigWhileInstalling: readonly [
        "refused",
        "served"
    ];
    readonly kubeconfigDuringReset: readonly [
        "oldCa",
        "newCa",
        "error"
    ];
    readonly kubeconfigResetStatus: readonly [
        "REDEPLOYING",
        "RESETTING",
        "UPDATING"
    ];
    readonly readyBeforeNodes: readonly [
        false,
        true
    ];
    readonly serviceAccountKeyAfterKubeconfigReset: readonly [
        "kept",
        "new"
    ];
    readonly accessAfterKubeconfigReset: readonly [
        "kept",
        "lost"
    ];
    readonly fullResetStatus: readonly [
        "REDEPLOYING",
        "RESETTING"
    ];
    readonly caAfterFullReset: readonly [
        "new",
        "kept"
    ];
    readonly urlAfterFullReset: readonly [
        "kept",
        "new"
    ];
    readonly nameAfterFullReset: readonly [
        "kept",
        "lost"
    ];
    readonly settingsAfterFullReset: readonly [
        "lost",
        "kept"
    ];
    readonly oidcAfterFullReset: readonly [
        "lost",
        "kept"
    ];
    readonly logSubscriptionsAfterFullReset: readonly [
        "lost",
        "kept"
    ];
    readonly standardResetWithoutNetwork: readonly [
        "refused",
        "keepsNetwork"
    ];
    readonly poolsAfterDelete: readonly [
        "removed",
        "emptied"
    ];
    readonly poolIdsAfterReinstall: readonly [
        "kept",
        "new"
    ];
    readonly poolWritesWhileBusy: readonly [
        "accepted",
        "refused"
    ];
    readonly busyPoolRefuses: readonly [
        "deletion",
        "everything",
        "nothing"
    ];
    readonly duplicatePoolNames: readonly [
        "refused",
        "accepted"
    ];
    readonly poolNameLeadingDigit: readonly [
        "accepted",
        "refused"
    ];
    readonly desiredNodesOutOfBounds: readonly [
        "refused",
        "clamped"
    ];
    readonly omittedDesiredNodes: readonly [
        "kept",
        "default"
    ];
    readonly missingOidc: readonly [
        "emptyFields",
        "null",
        "notFound"
    ];
    readonly oidcUpdate: readonly [
        "replaces",
        "merges"
    ];
    readonly ipRestrictionChange: readonly [
        "immediate",
        "redeploys"
    ];
    readonly bareAddress: readonly [
        "suffixed",
        "kept"
    ];
    readonly logSubscriptionListed: readonly [
        "atOnce",
        "whenDone"
    ];
};
export declare interface Call {
    readonly method: string;
    readonly path: string;
    readonly route: string;
    readonly query: Record<string, string>;
    readonly time: number;
    body: unknown;
    status: number;
    reply: unknown;
    tookEffect: boolean;
    fault?: FaultKind;
    authentication?: AuthenticationMode;
}
export declare interface Credentials {
    readonly accessToken: string;
    readonly applicationKey: string;
    readonly applicationSecret: string;
    readonly consumerKey: string;
    readonly clientId: string;
    readonly clientSecret: string;
}
export declare const defaultBehaviour: Readonly<Behaviour>;
export declare class Emulator {
    private readonly gateway;
    private readonly server;
    private readonly images;
    readonly origin: string;
    readonly env: EmulatorEnvironment;
    readonly serviceName: string;
    readonly credentials: Credentials;
    readonly calls: Call[];
    readonly operations: readonly Operation[];
    readonly behaviour: Readonly<Behaviour>;
    readonly request: <T = unknown>(method: string, path: string, body?: unknown) => Promise<T>;
    private readonly project;
    private stopped?;
    get operationMs(): number;
    set operationMs(value: number);
    get latencyMs(): number;
    set latencyMs(value: number);
    get tokenLifetimeSeconds(): number;
    set tokenLifetimeSeconds(value: number);
    get failingImages(): readonly string[];
    set failingImages(names: readonly string[]);
    setBehaviour(changes: Partial<Behaviour>): void;
    setPermissions(permissions: Permissions_2): void;
    settled(): Promise<void>;
    createCluster(body?: object): Promise<{
        id: string;
        kubeconfig: string;
    }>;
    kubeconfig(id: string): Promise<string>;
    injectFault(fault: Fault): void;
    clearFaults(): void;
    holdOperation(route?: string): Hold;
    stopApiServer(id: string): Promise<void>;
    startApiServer(id: string): Promise<void>;
    setClusterStatus(id: string, status: string): void;
    ageCluster(id: string, milliseconds: number): void;
    upgradeAddOns(id: string): Promise<void>;
    releasePatch(): void;
    autoscale(id: string, poolId: string, desiredNodes: number): Promise<void>;
    stop(): Promise<void>;
}
export declare type EmulatorEnvironment = Record<"OVH_ENDPOINT" | "OVH_ACCESS_TOKEN" | "OVH_CLOUD_PROJECT_SERVICE", string>;
export declare interface EmulatorOptions {
    readonly port?: number;
    readonly controlPlanes?: boolean;
    readonly workloads?: boolean;
    readonly addOns?: boolean;
    readonly failingImages?: readonly string[];
    readonly operationMs?: number;
    readonly latencyMs?: number;
    readonly behaviour?: Partial<Behaviour>;
}
declare const errorStatuses: readonly [
    "ERROR",
    "USER_ERROR",
    "USER_QUOTA_ERROR",
    "USER_WEBHOOK_PREVENTING_OPERATIONS_ERROR"
];
export declare interface Fault {
    readonly kind: FaultKind;
    readonly route?: string;
    readonly times?: number | null;
    readonly skip?: number;
    readonly afterEffect?: boolean;
    readonly status?: number;
    readonly reads?: number;
    readonly delayMs?: number;
    readonly endStatus?: (typeof errorStatuses)[number];
    readonly seconds?: number;
}
export declare type FaultKind = (typeof faultKinds)[number];
export declare const faultKinds: readonly [
    "serverError",
    "rateLimit",
    "htmlError",
    "dropConnection",
    "lostReply",
    "notFoundAfterCreate",
    "busy",
    "forbidden",
    "lateStatus",
    "neverStatus",
    "errorStatus",
    "expiredToken",
    "clockDrift"
];
export declare function findProgram(name: ProgramName, options?: FindProgramOptions): Promise<string>;
export declare interface FindProgramOptions {
    readonly minimumVersion?: string;
}
export declare interface Hold {
    readonly started: Promise<void>;
    release(): void;
}
export declare interface KubernetesReply<T> {
    readonly status: number;
    readonly body: T;
}
export declare function kubernetesRequest<T = unknown>(kubeconfig: string, method: string, path: string, body?: unknown): Promise<KubernetesReply<T>>;
export declare interface Operation {
    readonly route: string;
    readonly id: string;
    readonly startedAt: number;
    finishedAt?: number;
    error?: string;
}
declare interface Permissions_2 {
    readonly iamActions?: readonly string[];
    readonly accessRules?: readonly AccessRule[];
}
export { Permissions_2 as Permissions };
export declare type ProgramName = "terraform" | "tofu" | "etcd" | "kube-apiserver" | "kube-controller-manager" | "kube-scheduler" | "kubectl";
export declare type ProviderName = "kubernetes" | "helm" | "restapi" | "kubectl";
export declare const routes: readonly string[];
export declare function startEmulator(options?: EmulatorOptions): Promise<Emulator>;
export declare function terraformEnvironment(providers?: readonly ProviderName[], chosenVersions?: Partial<Record<ProviderName, string>>): Promise<Record<string, string>>;
export {};
