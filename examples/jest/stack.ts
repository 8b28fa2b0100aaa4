// The stack under test: put your own in its place.
import { NamespaceV1 } from "@cdktf/provider-kubernetes/lib/namespace-v1";
import { TerraformStack } from "cdktf";
import { Cluster, OvhKubeProvider } from "cdktf-kubecreds";
import { Construct } from "constructs";

export class ShopStack extends TerraformStack {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new OvhKubeProvider(this, "ovh");
    const connection = new Cluster(this, "shop", { region: "GRA11" }).connect();
    new NamespaceV1(this, "web", { provider: connection.kubernetes, metadata: { name: "web" } });
  }
}
