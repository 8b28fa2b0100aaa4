import { Construct } from "constructs";
import { Cluster, ClusterAccess, KubeconfigReset, ServiceAccountToken } from "../../lib";
import { chooseResets } from "../../lib/operations/reset/choose";
import { ROTATION, WIPE } from "../../lib/operations/reset/target";
import { chooseAccount } from "../../lib/operations/revoke";
import { useSynthesis } from "../cli/synthesized";

const stacks = useSynthesis()((addStack) => {
  const [eu, ops] = ["eu", "ops"].map(addStack);
  const team = new Construct(eu, "team");
  const cluster = new Cluster(team, "k8s", { name: "shop", region: "GRA11" });
  new KubeconfigReset(team, "rotate", { cluster });
  new KubeconfigReset(ops, "rotate", { cluster: new Cluster(eu, "tools", { region: "GRA11" }) });
  new KubeconfigReset(eu, "rotate", { cluster: Cluster.fromAttributes(eu, "old", { kubeId: "1234-abcd" }) });

  const viewer = { connection: cluster.connect(), namespace: "default", role: "view" } as const;
  new ClusterAccess(team, "ci", viewer);
  new ClusterAccess(eu, "ci", viewer);
  new ClusterAccess(eu, "people", {
    ...viewer,
    oidc: { issuerUrl: "https://id.example.com", clientId: "k8s", users: ["a"] },
  });
  new ServiceAccountToken(team, "bot", viewer);
});
const paths = (wanted: string[], selection = {}) =>
  chooseResets(ROTATION, stacks, wanted, selection).map(({ path }) => path);

test.each([
  [["ops"], {}, ["ops/rotate"]],
  [[], { stack: "ops" }, ["ops/rotate"]],
  [["tools"], {}, ["ops/rotate"]],
  [["eu/rotate"], {}, ["eu/rotate"]],
  [["1234-abcd"], {}, ["eu/rotate"]],
  [["ovhkube_kubeconfig_reset.rotate"], { stack: "eu" }, ["eu/rotate"]],
  [["team/rotate", "team/k8s", "shop"], {}, ["eu/team/rotate"]],
  [["tools", "shop"], {}, ["ops/rotate", "eu/team/rotate"]],
  [[], { all: true }, ["eu/team/rotate", "ops/rotate", "eu/rotate"]],
  [[], { all: true, stack: "eu" }, ["eu/team/rotate", "eu/rotate"]],
])("%j with %j chooses %j", (wanted, selection, expected) => {
  expect(paths(wanted, selection)).toEqual(expected);
});

test("a name that fits several resets, or none, is refused", () => {
  expect(() => paths(["rotate"])).toThrow("There are 2 rotations");
  expect(() => paths(["shop", ""])).toThrow('No rotation matches "". The project has:');
  expect(() => paths(["shop"], { stack: "ops" })).toThrow('No rotation matches "shop" in stack "ops"');
  expect(() => paths(["shop"], { all: true })).toThrow("either names or --all");
  expect(() => chooseResets(WIPE, stacks, [])).toThrow("This project has no ClusterReset. Add");
});

test("revoke takes a construct's id or path, and says what to do about OIDC access", () => {
  expect(chooseAccount(stacks, "bot").path).toBe("eu/team/bot");
  expect(chooseAccount(stacks, "team/ci").address).toMatch(/^kubernetes_service_account_v1\.team_ci_\w{8}$/);
  expect(chooseAccount(stacks, "eu/ci").address).toBe("kubernetes_service_account_v1.ci");
  expect(() => chooseAccount(stacks, "ci")).toThrow("There are 2 accesses to choose from");
  expect(() => chooseAccount(stacks, "people")).toThrow(/through OIDC.*Remove the person from its `oidc.users`/);
});
