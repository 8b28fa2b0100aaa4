import { InCluster } from "./cluster-interface";
import { ResourceOptions } from "./resource-options";

/** What both resets take. */
export interface ResetProps extends InCluster, ResourceOptions {
  /**
   * A new value for an existing key fires the reset once. Adding or removing a key does not. A wipe fires only for a
   * value that the key has never had, and refuses an empty one.
   * @default - none: it fires on taint or `-replace`
   */
  readonly triggers?: Readonly<Record<string, string>>;
  /**
   * Also declares the reset as an action, for `terraform apply -invoke=<actionAddress>`. That needs Terraform 1.14,
   * and OpenTofu rejects it. Deploy after invoking it.
   * @default false
   */
  readonly action?: boolean;
}
