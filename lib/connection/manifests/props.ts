import { ITerraformDependable } from "cdktf";
import { IClusterConnection } from "../connection";

export interface ManifestsProps {
  /** The cluster that gets the objects. */
  readonly connection: IClusterConnection;
  /**
   * YAML and JSON files of up to 8 MiB each, or folders of them. They are read at synth, as kubectl reads them.
   * @default - none
   */
  readonly files?: string[];
  /**
   * Whether to read the folders inside those folders too.
   * @default false
   */
  readonly recursive?: boolean;
  /**
   * Objects as plain data. They may hold Terraform tokens anywhere but in `apiVersion` and `kind`.
   * @default - none
   */
  readonly objects?: Record<string, unknown>[];
  /**
   * The namespace of objects that name none. It must exist, or be made by this stack.
   * @default "default"
   */
  readonly namespace?: string;
  /**
   * What must be there first, such as a chart that installs the CRDs of these objects.
   * @default - only the namespaces that this stack declares, and the CRDs in its other `Manifests`
   */
  readonly dependsOn?: ITerraformDependable[];
  /**
   * Whether to wait until the objects are ready, and until deleted ones are gone.
   * @default true
   */
  readonly wait?: boolean;
  /**
   * How long each wait may take.
   * @default 300
   */
  readonly timeoutSeconds?: number;
  /**
   * Whether to delete a CRD that leaves the input or is destroyed. That deletes every object of its kind in the cluster.
   * @default false
   */
  readonly deleteCrds?: boolean;
  /**
   * Whether to delete a namespace that leaves the input or is destroyed. That deletes everything in it.
   * @default false
   */
  readonly deleteNamespaces?: boolean;
  /**
   * Whether to take over objects that already exist, as after `kubectl apply`. Namespaces and CRDs always are.
   * @default false - such an object is an error
   */
  readonly takeOwnership?: boolean;
  /**
   * Where release 0.2.0 kept Helm's records of these objects.
   * @default "kube-system"
   * @deprecated Only the first deploy after the upgrade reads it. Remove it after that deploy.
   */
  readonly releaseNamespace?: string;
}
