import { ITerraformDependable } from "cdktf";

/** How long to wait for OVH, as durations such as `"45m"`. */
export interface Timeouts {
  /** @default - `default` */
  readonly create?: string;
  /** @default - `default` */
  readonly update?: string;
  /** @default - `default` */
  readonly delete?: string;
  /** @default "10h" */
  readonly default?: string;
}

/** What every construct that stands for one Terraform resource takes. */
export interface ResourceOptions {
  /**
   * Pins the Terraform addresses of this construct and its parts, such as a cluster's pools and connection, to those
   * that it would have at this path below the stack, such as `"prod"`. `Addresses.keep` does more, for any construct.
   * @default - its real path
   */
  readonly addressPath?: string;
  /**
   * The address that this resource had before, which may be of the official provider's type, such as
   * `"ovh_cloud_project_kube.prod"`. Its state is taken over, and nothing is written to OVH.
   * @default - none
   */
  readonly movedFrom?: string;
  /**
   * Adopts what exists already: `<serviceName>/<kubeId>`, with `/<id>` added for a pool or a log subscription.
   * @default - it is created
   */
  readonly importId?: string;
  /** @default - ten hours for each operation */
  readonly timeouts?: Timeouts;
  /** @default - only what its props refer to, and the cluster's own order */
  readonly dependsOn?: ITerraformDependable[];
}
