import { TerraformStack, Testing } from "cdktf";
import {
  ArgoCdClusterSecret,
  Cluster,
  ClusterAccess,
  IstioRemoteSecret,
  OvhKubeProvider,
  WorkspaceBootstrapAccount,
} from "../../lib";
import { offlineConnection } from "../support/offline";
import { stackWithCluster, synthesize, warningsOf } from "../support/synthesis";

const oidc = { issuerUrl: "https://login.invalid", clientId: "kubectl", users: ["oidc:ana"] };
const everywhere = { namespace: undefined, clusterWide: true };

function warningsAtSynth(construct) {
  synthesize(TerraformStack.of(construct));
  return construct.node.findAll().flatMap(warningsOf);
}

describe("access that can get the token of a more powerful one", () => {
  function pair(...both: any[]) {
    const { stack, connection } = offlineConnection();
    return both.map(({ allow, ...props }, index) => {
      const access = new ClusterAccess(stack, ["reader", "other"][index], { connection, namespace: "app", ...props });
      return allow ? access.allow(allow[0], allow[1], { names: allow[2] }) : access;
    });
  }

  test.each([
    [{ role: "edit" }, { role: "admin" }, 'read Secrets in the namespace "app"'],
    [{ role: "edit", oidc }, { role: "admin" }, "read Secrets"],
    [{ clusterRole: "edit" }, { clusterRole: "custom" }, "read Secrets"],
    [{ role: "admin" }, { ...everywhere, role: "view", serviceAccountNamespace: "app" }, "read Secrets"],
    [{ role: "edit" }, { allow: ["get", "certificates.cert-manager.io"] }, "read Secrets"],
    [{ role: "edit" }, { allow: ["create", "rolebindings"] }, "read Secrets"],
    [{ allow: ["list", "secrets"] }, { role: "view" }, "read Secrets"],
    [{ ...everywhere, role: "edit" }, { ...everywhere, role: "admin" }, 'read Secrets in the namespace "kube-system"'],
    [{ role: "edit" }, { role: "admin", tokenLifetimeSeconds: 600 }, "request tokens"],
    [{ allow: ["create", "serviceaccounts/token", ["other"]] }, { role: "view" }, "request tokens"],
    [{ allow: ["impersonate", "serviceaccounts"] }, { role: "view" }, "impersonate accounts"],
    [{ allow: ["create", "jobs"] }, { role: "view" }, "run pods"],
    [{ allow: ["patch", "deployments", ["web"]] }, { role: "view" }, "run pods"],
    [{ allow: ["create", "pods/exec"] }, { role: "view" }, "enter pods"],
    [
      { allow: ["impersonate:serviceaccount", "serviceaccounts.authentication.k8s.io"] },
      { role: "view" },
      "impersonate",
    ],
    [{ ...everywhere, allow: ["get", "nodes/proxy"] }, { role: "view" }, "call kubelets"],
  ])("%j is warned of beside %j", (reader, other, way) => {
    expect(warningsAtSynth(pair(reader, other)[0])).toEqual([expect.stringContaining(`main/other (it may ${way}`)]);
  });

  test.each([
    [{ role: "admin" }, { role: "edit" }],
    [{ role: "edit" }, { role: "edit" }],
    [{ role: "view" }, { role: "admin" }],
    [{ role: "edit" }, { role: "admin", serviceAccountNamespace: "kube-system" }],
    [{ role: "edit" }, { role: "admin", namespace: "web" }],
    [{ role: "edit" }, { role: "admin", oidc }],
    [
      { role: "edit" },
      {
        allow: [
          ["get", "patch"],
          ["deployments", "pods/log"],
        ],
      },
    ],
    [{ allow: ["*", "*"] }, { clusterRole: "custom" }],
    [{ allow: ["get", "secrets", ["registry"]] }, { role: "admin" }],
    [{ allow: ["get", "secrets"] }, { role: "admin", tokenLifetimeSeconds: 600 }],
    [
      { ...everywhere, role: "cluster-admin" },
      { ...everywhere, allow: ["get", "/metrics"] },
    ],
  ])("%j is not, beside %j", (reader, other) => {
    expect(warningsAtSynth(pair(reader, other)[0])).toEqual([]);
  });

  test("is found across the stacks that use one cluster, and not across clusters", () => {
    const { stack, cluster } = stackWithCluster();
    const second = new TerraformStack(stack.node.root, "second");
    new OvhKubeProvider(second, "ovh");
    const edit = (id, connection) => new ClusterAccess(second, id, { connection, namespace: "app", role: "edit" });
    const near = edit("near", cluster.connect(second));
    const far = edit("far", new Cluster(second, "lab", { region: "GRA11" }).connect());
    new ClusterAccess(stack, "owner", { connection: cluster.connect(), namespace: "app", role: "admin" });
    expect([near, far].map(warningsAtSynth)).toEqual([[expect.stringContaining("main/owner (it may read")], []]);
  });

  test("is found for a tool's account, for its Secret in the other cluster, and for the bootstrap account", () => {
    const { stack, connection } = offlineConnection();
    const consumer = offlineConnection(stack, "tools", "https://b.invalid").connection;
    new ArgoCdClusterSecret(stack, "argo", { connection, consumer, clusterName: "a" });
    new WorkspaceBootstrapAccount(stack, "bootstrap", { connection });
    const istio = new IstioRemoteSecret(stack, "istio", { connection, consumer, clusterName: "a" });
    const ops = new ClusterAccess(stack, "ops", { connection: consumer, namespace: "argocd", role: "cluster-admin" });
    expect(warningsAtSynth(istio)).toEqual([expect.stringMatching(/main\/argo .*"kube-system".*main\/bootstrap /)]);
    expect(warningsAtSynth(ops)).toEqual([expect.stringMatching(/main\/argo .*"argocd"/)]);
  });
});

describe("the same access in two clusters", () => {
  function stagingAndProd(props = {}, prodHost = "https://prod.invalid:6443") {
    const app = Testing.app();
    return Object.entries({ staging: "https://staging.invalid", prod: prodHost }).map(([name, host]) => {
      const { stack, connection } = offlineConnection(new TerraformStack(app, name), "k8s", host);
      return new ClusterAccess(stack, "ci", { connection, namespace: "app", role: "view", ...props });
    });
  }
  function namesIn(access) {
    const locals = Object.values<any>(synthesize(TerraformStack.of(access)).locals);
    const config = locals.find((local) => local.kind === "Config");
    return [...new Set([config.clusters, config.users, config.contexts].map(([{ name }]) => name))];
  }

  test("keeps its released names, with a warning", () => {
    const both = stagingAndProd();
    expect(both.map(namesIn)).toEqual([["ci"], ["ci"]]);
    expect(both.map(warningsOf)).toEqual([[], [expect.stringMatching(/staging\/ci.*uniqueContext/)]]);
  });

  test("shares no name with uniqueContext", () => {
    const both = stagingAndProd({ uniqueContext: true });
    expect(both.map(namesIn)).toEqual([["ci@staging.invalid"], ["ci@prod.invalid:6443"]]);
    expect(both.flatMap(warningsOf)).toEqual([]);
  });

  test("gets no warning for a name that was chosen, or within one cluster", () => {
    const quiet = [...stagingAndProd({ contextName: "ci" }), ...stagingAndProd({}, "https://staging.invalid")];
    expect(quiet.flatMap(warningsOf)).toEqual([]);
  });
});
