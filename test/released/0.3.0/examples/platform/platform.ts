import * as path from "node:path";
import { Release } from "@cdktf/provider-helm/lib/release";
import { TerraformAsset, TerraformHclModule } from "cdktf";
import { Cluster, ClusterAccess, ClusterReset, KubeconfigReset, Manifests } from "cdktf-kubecreds";
import { Construct } from "constructs";

export interface PlatformProps {
  /** Names the cluster. */
  readonly name: string;
  /** The size of the pool that serves the shop, which runs one replica on each node. */
  readonly webNodes: number;
  /** Whether the cluster may be wiped and destroyed. */
  readonly disposable: boolean;
  /** The OpenID Connect issuer through which the team signs in. */
  readonly issuerUrl: string;
}

/** One environment: a cluster, all that runs in it, and who may use it. */
export class Platform extends Construct {
  /** For the pipeline that releases the shop. */
  public readonly ci: ClusterAccess;
  /** For the shop's developers. Its kubeconfig holds no secret. */
  public readonly team: ClusterAccess;

  constructor(scope: Construct, id: string, { name, webNodes, disposable, issuerUrl }: PlatformProps) {
    super(scope, id);

    const cluster = new Cluster(this, "cluster", { name, region: "GRA11", deletionProtection: !disposable });
    cluster.addNodePool("web", {
      flavorName: "b3-8",
      desiredNodes: webNodes,
      template: { metadata: { labels: { role: "web" } } },
    });
    cluster.addNodePool("batch", {
      flavorName: "c3-8",
      desiredNodes: 1,
      template: { metadata: { labels: { role: "batch" } }, spec: { taints: [{ key: "batch", effect: "NoSchedule" }] } },
    });
    const oidc = { issuerUrl, clientId: "kubernetes" };
    cluster.configureOidc({ ...oidc, groupsClaim: ["groups"], groupsPrefix: "oidc:" });

    new KubeconfigReset(this, "rotate", { cluster, rotateAfter: "90d" });
    if (disposable) new ClusterReset(this, "wipe", { cluster });

    // An asset is copied beside the stack, to a path that changes with its contents. So Helm sees an edit to the chart.
    const asset = (folder: string): string =>
      `./${new TerraformAsset(this, path.basename(folder), { path: path.join(__dirname, folder) }).path}`;

    const connection = cluster.connect();
    const space = new TerraformHclModule(this, "namespace", {
      source: asset("modules/team-namespace"),
      skipAssetCreationFromLocalModules: true,
      providers: [connection.kubernetes],
      variables: { name: "shop", max_pods: 20 },
    });
    const namespace = space.getString("name");

    const shop = new Release(this, "shop", {
      provider: connection.helm,
      name: "shop",
      namespace,
      chart: asset("chart"),
      values: [JSON.stringify({ replicas: webNodes })],
    });

    // The chart installs the CRD of these objects, so they follow it.
    const flags = { "new-checkout": disposable, "gift-cards": true };
    new Manifests(this, "flags", {
      connection,
      namespace,
      dependsOn: [shop],
      objects: Object.entries(flags).map(([flag, enabled]) => ({
        apiVersion: "shop.example.com/v1",
        kind: "FeatureFlag",
        metadata: { name: flag },
        spec: { enabled, clusterId: cluster.kubeId },
      })),
    });
    new Manifests(this, "operations", { connection, files: [path.join(__dirname, "k8s")] });

    // The team can read the Secrets in its namespace, so the pipeline's token lives elsewhere.
    this.ci = new ClusterAccess(this, "ci", {
      connection,
      namespace,
      contextName: `ci@${name}`,
      serviceAccountNamespace: "kube-system",
    })
      .allowRead("deployments", "pods")
      .allow("patch", "deployments");
    this.team = new ClusterAccess(this, "team", {
      connection,
      namespace,
      contextName: `team@${name}`,
      role: "edit",
      oidc: { ...oidc, groups: ["oidc:shop"], extraScopes: ["groups"] },
    });
  }
}
