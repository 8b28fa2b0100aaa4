import { Construct } from "constructs";
import * as lib from "../../lib";
import { offlineConnection } from "../support/offline";
import { refusal, stackWithCluster } from "../support/synthesis";

function everyKind() {
  const { stack, cluster } = stackWithCluster();
  const connection = cluster.connect();
  const credentials = new lib.NutanixCredentials(stack, "nutanix", { prismCentral: { username: "u", password: "p" } });
  const secretRef = { namespace: "a", name: "b" };
  const manifests = [{ apiVersion: "v1", kind: "Namespace", metadata: { name: "a" } }];
  const props = {
    Cluster: { region: "GRA11" },
    NodePool: { cluster, name: "pool", flavorName: "b3-8" },
    KubeconfigReset: { cluster },
    ClusterReset: { cluster },
    ClusterAccess: { connection, namespace: "app", role: "view" },
    ServiceAccountToken: { connection, namespace: "app" },
    ArgoCdClusterSecret: { connection, consumer: connection, clusterName: "a" },
    WorkspaceRoles: { connection },
    WorkspaceBootstrapAccount: { connection },
    UserWorkspace: { connection, username: "4242", allowCidr: "10.0.0.5/32" },
    NutanixCsi: { connection, credentials, prism: { kind: "central", endpoint: "pc" }, storageContainer: "pool" },
    OpenShiftCredentials: { connection, credentials, requests: [{ name: "a", secretRef }] },
    ClusterResourceSet: { connection, name: "a", clusterSelector: { matchLabels: { a: "b" } }, manifests },
  };
  return { stack, props };
}

test.each(Object.keys(everyKind().props))("%s needs an id that gives a valid Terraform name", (kind) => {
  const [top, nested] = [everyKind(), everyKind()];
  expect(refusal(() => new lib[kind](top.stack, "2026-a", top.props[kind]))).toMatch(
    /^main\/2026-a: this id gives the Terraform name "2026-a.*must start with a letter/,
  );
  expect(new lib[kind](new Construct(nested.stack, "team"), "2026-a", nested.props[kind]).node.id).toBe("2026-a");
});

test.each(["1st", "-a"])("a connection inside %j blames that construct", (id) => {
  const { stack } = offlineConnection();
  expect(refusal(() => offlineConnection(new Construct(stack, id) as any, id))).toContain(`main/${id}: this id gives`);
});
