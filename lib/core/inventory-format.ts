/** What synth writes down for the `kubecreds` command, beside each stack's `cdk.tf.json`. It holds no secret. */
export const INVENTORY_FILE = "kubecreds-inventory.json";
/** Raised when a reader of the old format would misread the new one. */
export const INVENTORY_FORMAT = 1;

export interface Inventory {
  readonly format: number;
  readonly clusters: ClusterEntry[];
  readonly resets: ResetEntry[];
  readonly connections: ConnectionEntry[];
  readonly accounts: AccountEntry[];
  readonly access: AccessEntry[];
}

export interface Entry {
  /** The construct's path, which starts with its stack. Entries name each other by it. */
  readonly path: string;
}

export interface ClusterEntry extends Entry {
  /** The `ovhkube_cluster`, if the stack manages the cluster. */
  readonly address?: string;
  /** Absent unless it is known at synth. */
  readonly name?: string;
  /** Absent unless it is known at synth. */
  readonly kubeId?: string;
  /** Its connections, one for each stack that uses the cluster. */
  readonly connections: string[];
}

export interface ResetEntry extends Entry {
  readonly kind: "rotation" | "wipe";
  /** Absent for a low-level resource that stands alone. */
  readonly cluster?: string;
  /** How many resets the app declares before this one, in any stack. */
  readonly position: number;
  readonly address: string;
  /** Its `guard_key` in state. Synth leaves it out, since the stack's JSON has it. */
  readonly guardKey?: string;
  /** The addresses of the reset and of the helpers beside it. */
  readonly resources: string[];
}

export interface ConnectionEntry extends Entry {
  /** The `ovhkube_connection`. Only a connection to an OVH cluster has one. */
  readonly address?: string;
  /** The alias of its Kubernetes and Helm providers. */
  readonly alias: string;
  /** Text as in Terraform's JSON, so it may hold `${}` expressions. */
  readonly host: string;
  /** Text as in Terraform's JSON, so it may hold `${}` expressions. */
  readonly clusterCaCertificate: string;
  /** The addresses of its own resources, which write nothing. */
  readonly resources: string[];
  /** The addresses of the resources and modules that live in the cluster. */
  readonly contents: string[];
}

/** A service account with a token. */
export interface AccountEntry extends Entry {
  readonly connection: string;
  /** Replacing this resource revokes every token of the account. */
  readonly address: string;
  /** The addresses of the account, its token, and what times the token's renewal. */
  readonly resources: string[];
  readonly reissueOnRotation: boolean;
}

/** A `ClusterAccess`. */
export interface AccessEntry extends Entry {
  readonly connection: string;
  /** Absent for OIDC access. */
  readonly account?: string;
  /** The expression that gives its kubeconfig. */
  readonly kubeconfig: string;
  /** The addresses of its account, roles and bindings. */
  readonly resources: string[];
}
