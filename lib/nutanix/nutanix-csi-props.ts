import { ITerraformDependable } from "cdktf";
import { IClusterConnection } from "../connection/connection";
import { ClusterResourceSetOptions } from "./cluster-resource-set";
import { NutanixCredentials } from "./nutanix-credentials";
import { NutanixStorageClass } from "./nutanix-storage-class";

/** The Prism that the driver talks to. */
export interface PrismEndpoint {
  /** Prism Central or Prism Element. The address does not tell, and chart 2 works with Element alone. */
  readonly kind: "central" | "element";
  /** A host name or IPv4 address, with no scheme and no port. */
  readonly endpoint: string;
  /** @default 9440 */
  readonly port?: number;
  /**
   * Which of the credentials' Prism Elements this is.
   *
   * @default - the only one
   */
  readonly name?: string;
}

/** The driver's Helm chart. */
export interface NutanixCsiChart {
  /**
   * An exact version of chart 2 or 3.
   *
   * @default "3.7.1"
   */
  readonly version?: string;
  /**
   * The chart's name, an `oci://` address, or an absolute path.
   *
   * @default "nutanix-csi-storage"
   */
  readonly name?: string;
  /** @default - Nutanix's repository for that version, unless `name` is an address or a path */
  readonly repository?: string;
  /**
   * Further values. Those that carry credentials or name their Secret are refused.
   *
   * @default - none
   */
  readonly values?: Readonly<Record<string, unknown>>;
  /**
   * Turn it off where something else installs the driver, such as OpenShift's operator.
   *
   * @default - true if there is a `connection`
   */
  readonly install?: boolean;
}

export interface NutanixCsiClusterResourceSet extends ClusterResourceSetOptions {
  /** @default "nutanix-csi" */
  readonly name?: string;
}

export interface NutanixCsiProps {
  /**
   * The workload cluster. With `clusterResourceSet` it serves only to install the chart.
   *
   * @default - none, which needs `clusterResourceSet`
   */
  readonly connection?: IClusterConnection;
  /** Holds the login for `prism`. */
  readonly credentials: NutanixCredentials;
  /** Where the driver logs in. */
  readonly prism: PrismEndpoint;
  /**
   * Adds the class `nutanix-volume`, on this storage container.
   *
   * @default - none, which needs `storageClasses`
   */
  readonly storageContainer?: string;
  /**
   * Further classes. To have none at all, give an empty list and no `storageContainer`.
   *
   * @default - none
   */
  readonly storageClasses?: readonly NutanixStorageClass[];
  /** @default - chart 3.7.1 from Nutanix's repository */
  readonly chart?: NutanixCsiChart;
  /** @default "ntnx-system" */
  readonly namespace?: string;
  /**
   * Turn it off for a namespace that exists already. The driver needs it to admit privileged pods.
   *
   * @default true
   */
  readonly createNamespace?: boolean;
  /** @default "nutanix-csi-credentials" */
  readonly secretName?: string;
  /**
   * Has Cluster API deliver the namespace, the Secret and the storage classes.
   *
   * @default - they are written directly, through `connection`
   */
  readonly clusterResourceSet?: NutanixCsiClusterResourceSet;
  /**
   * What must exist on the workload cluster first.
   *
   * @default - nothing
   */
  readonly dependsOn?: ITerraformDependable[];
}
