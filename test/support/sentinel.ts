import { TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { Cluster, ICluster } from "../../lib";
import { ovhWiring } from "../../lib/cluster/private/ovh-wiring";

export const SENTINEL = "terraform_data.contents";
export const TOKEN = "terraform_data.token";

/**
 * The real connection, with built-in resources standing for what is in the cluster, so that a test needs neither a
 * control plane nor the large providers. One is replaced when contents are lost, and the other when the CA changes.
 */
export function addSentinels(stack: Construct, cluster: ICluster, createBeforeDestroy?: boolean) {
  const wiring = ovhWiring(new Construct(stack, "connection"), cluster, { isManaged: cluster instanceof Cluster });
  const terraformResourceType = "terraform_data";
  new TerraformResource(stack, "contents", {
    terraformResourceType,
    lifecycle: { createBeforeDestroy, replaceTriggeredBy: [wiring.contentsSignal!] },
  });
  new TerraformResource(stack, "token", { terraformResourceType }).addOverride(
    "triggers_replace",
    wiring.caFingerprint,
  );
}
