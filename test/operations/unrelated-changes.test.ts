import { DataResource, DataTerraformRemoteStateS3, S3Backend, TerraformOutput, TerraformStack } from "cdktf";
import { Construct } from "constructs";
import { Cluster, ClusterAccess, KubeconfigReset } from "../../lib";
import { credentialsIn } from "../../lib/operations/pipeline/credential-changes";
import { resetsSetOffBy } from "../../lib/operations/pipeline/planned-resets";
import { tokenResourcesOf } from "../../lib/operations/pipeline/tokens";
import { unrelatedChanges } from "../../lib/operations/pipeline/unrelated-changes";
import { withReaders } from "../../lib/operations/project/remote-state";
import { useSynthesis } from "../cli/synthesized";
import { tokenFor } from "./simulation/world";

const stacks = useSynthesis()((addStack) => {
  const main = addStack("eu.main");
  new S3Backend(main, { bucket: "state", key: "main" });
  const cluster = new Cluster(main, "prod", { region: "GRA11" });
  new KubeconfigReset(main, "rotate", { cluster });
  const ci = new ClusterAccess(main, "ci", { connection: cluster.connect(), namespace: "default", role: "view" });
  new TerraformOutput(main, "kubeconfig", { value: ci.kubeconfig, sensitive: true });

  const nested = new TerraformStack(new Construct(main.node.root as Construct, "team"), "nested");
  const relay = new DataResource(nested, "app", { input: { kubeconfig: ci.kubeconfig } });
  const last = addStack("last");
  new DataResource(last, "app", { input: { id: relay.id } });
  new KubeconfigReset(last, "rotate", {
    cluster: new Cluster(last, "other", { region: "GRA11" }),
    triggers: { on: relay.id },
  });
  new DataResource(addStack("id-only"), "app", { input: { id: cluster.kubeId } });
  for (const key of ["main", "another"]) {
    const reader = addStack(`by-hand-${key}`);
    const remote = new DataTerraformRemoteStateS3(reader, "any", { bucket: "state", key });
    new DataResource(reader, "app", { input: { kubeconfig: remote.getString("kubeconfig") } });
  }
});
const named = (wanted: string) => stacks.find(({ name }) => name === wanted)!;
const main = named("eu.main");
const [account] = main.inventory.accounts;
const [secret] = tokenResourcesOf(account);
const readers = withReaders(stacks, new Map([[main, tokenResourcesOf(account)]]));

test("a token is followed into nested stacks, onward, and through remote state that is declared by hand", () => {
  expect([...readers.keys()].map(({ name }) => name).sort()).toEqual([
    "by-hand-main",
    "eu.main",
    "last",
    expect.stringMatching(/nested/),
  ]);
});

test("a reset whose trigger takes such a value is found before any plan shows it", () => {
  const last = named("last");
  expect(resetsSetOffBy(last, readers.get(last)!).map(({ address }) => address)).toEqual([
    "ovhkube_kubeconfig_reset.rotate",
  ]);
});

const pem = (body: string) => `-----BEGIN CERTIFICATE-----\n${body.repeat(60)}\n-----END CERTIFICATE-----\n`;
const base64 = (text: string) => Buffer.from(text).toString("base64");
const [oldToken, newToken, otherToken] = [tokenFor("ci", "1"), tokenFor("ci", "2"), tokenFor("boss", "3")];
const values = (token: string, replicas = 1, ca = "old") => ({
  values: [`replicas: ${replicas}\ntoken: ${token}\nca: ${base64(pem(ca))}`],
});
const metadata = (name: string) => ({ metadata: [{ name, namespace: "default" }] });
const APP = "helm_release.app";

function change(address: string, verb: string, before: any, after: any, more: any = {}) {
  const [type, name] = address.split(".");
  const { unknown: after_unknown = {}, ...rest } = more;
  const actions = verb === "replace" ? ["delete", "create"] : [verb];
  return { address, type, name, mode: "managed", change: { actions, before, after, after_unknown }, ...rest };
}

function unrelated(plan: object) {
  const configuration = { root_module: { resources: [{ address: APP, expressions: { values: { references: [] } } }] } };
  const context = { clusterCredentials: credentialsIn(pem("new")), isRead: (name: string) => name === "read" };
  return unrelatedChanges({ configuration, ...plan }, main, context).map(({ address }) => address);
}

test.each<[string, boolean, any[]]>([
  [
    "a reissued account",
    false,
    [change(account.address, "replace", metadata("ci"), metadata("ci")), change(secret, "replace", {}, {})],
  ],
  ["a half-replaced account", false, [change(account.address, "no-op", {}, {}), change(secret, "create", null, {})]],
  ["a new account", true, [change(account.address, "create", null, metadata("ci"))]],
  ["a renamed account", true, [change(account.address, "replace", metadata("ci"), metadata("cd"))]],
  ["an edited account", true, [change(account.address, "update", metadata("ci"), metadata("ci"))]],
  ["a reset's records", false, [change("ovhkube_kubeconfig_reset.rotate", "update", {}, {})]],
  ["a new reset", true, [change("ovhkube_kubeconfig_reset.rotate", "create", null, {})]],
  [
    "a new token, delivered",
    false,
    [change(APP, "update", values(oldToken), values(newToken), { unknown: { metadata: true } })],
  ],
  ["the new CA, delivered in base64", false, [change(APP, "update", values(oldToken), values(oldToken, 1, "new"))]],
  ["another certificate", true, [change(APP, "update", values(oldToken), values(oldToken, 1, "own"))]],
  ["another account's token", true, [change(APP, "update", values(oldToken), values(otherToken))]],
  ["an edit beside a new token", true, [change(APP, "update", values(oldToken), values(newToken, 2))]],
  [
    "an unknown value, which may hide an edit",
    true,
    [change(APP, "update", values(oldToken), {}, { unknown: { values: true } })],
  ],
  [
    "an unknown value in a module",
    true,
    [change(`module.m.${APP}`, "update", values(oldToken), values(newToken), { unknown: { metadata: true } })],
  ],
  [
    "a taint",
    true,
    [change(APP, "replace", values(oldToken), values(newToken), { action_reason: "replace_because_tainted" })],
  ],
  ["a replacement with the same values", true, [change(APP, "replace", values(oldToken), values(oldToken))]],
  ["a move", true, [change(APP, "no-op", {}, {}, { previous_address: "helm_release.old" })]],
  ["a deletion", true, [change(secret, "delete", {}, null)]],
])("%s is unrelated: %s", (_, isUnrelated, resource_changes) => {
  expect(unrelated({ resource_changes })).toEqual(isUnrelated ? [resource_changes[0].address] : []);
});

test("an edited output counts only if another stack reads it, and every action counts", () => {
  const edited = { actions: ["update"], before: 1, after: 2 };
  const action_invocations = [{ address: "action.aws_lambda_invoke.notify", type: "aws_lambda_invoke" }];
  expect(unrelated({ output_changes: { read: edited, unread: edited }, action_invocations })).toEqual([
    "output.read",
    "action.aws_lambda_invoke.notify",
  ]);
  expect(unrelated({ output_changes: { read: { ...edited, before: oldToken, after: newToken } } })).toEqual([]);
});

test("a connection that moves to another cluster, and a user's resource in its scope, are unrelated", () => {
  const [connection] = main.inventory.connections;
  const mine = "kubernetes_config_map_v1.mine";
  const inventory = { ...main.inventory, connections: [{ ...connection, resources: [...connection.resources, mine] }] };
  const unrelatedOf = (...resource_changes) =>
    unrelatedChanges({ resource_changes }, { ...main, inventory }, { clusterCredentials: [], isRead: () => false });
  expect(unrelatedOf(change(connection.address!, "update", { kube_id: "a" }, { kube_id: "a", host: "new" }))).toEqual(
    [],
  );
  expect(unrelatedOf(change(connection.address!, "update", { kube_id: "a" }, { kube_id: "b" }))).toHaveLength(1);
  expect(unrelatedOf(change(mine, "update", { data: "a" }, { data: "b" }))).toHaveLength(1);
});

test("a setting that only catches up with a wipe needs no review", () => {
  const isUnrelated = (after) => {
    const resource_changes = [
      change("ovhkube_ip_restrictions.a", "update", { ips: ["a"], restore_after: null }, after),
    ];
    return unrelatedChanges({ resource_changes }, main, { clusterCredentials: [], isRead: () => false }).length > 0;
  };
  expect(
    [
      { ips: ["a"], restore_after: "id" },
      { ips: ["b"], restore_after: "id" },
    ].map(isUnrelated),
  ).toEqual([false, true]);
});
