import { parse, stringify } from "yaml";
import { type Emulator, kubernetesRequest } from "../../lib/emulator";
import { statusFor } from "./inspect";
import type { DemoProject } from "./project";
import { check, command, progress, quote } from "./report";

const ACCOUNT = { kind: "ServiceAccount", namespace: "kube-system", name: "metrics-reader" };
const BINDING = "system:controller:metrics-reader";
/** It may add any right to any role. */
const CONTROLLER = "clusterrole-aggregation-controller";
const YEAR_SECONDS = 365 * 86_400;

/** What an admin can leave in a minute. Returns a kubeconfig for each way back in. */
async function leaveWaysIn(admin: string): Promise<Record<string, string>> {
  const post = async <T>(path: string, body: object): Promise<T> => {
    const reply = await kubernetesRequest<T>(admin, "POST", path, body);
    if (reply.status !== 201) throw new Error(`The API server answered POST ${path} with HTTP ${reply.status}.`);
    return reply.body;
  };
  const withTokenOf = async (namespace: string, name: string): Promise<string> => {
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
    const { status } = await post<{ status: { token: string } }>(path, { spec: { expirationSeconds: YEAR_SECONDS } });
    const kubeconfig = parse(admin);
    kubeconfig.users[0].user = { token: status.token };
    return stringify(kubeconfig);
  };
  await post(`/api/v1/namespaces/${ACCOUNT.namespace}/serviceaccounts`, { metadata: { name: ACCOUNT.name } });
  await post("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", {
    metadata: { name: BINDING, labels: { "kubernetes.io/bootstrapping": "rbac-defaults" } },
    roleRef: { kind: "ClusterRole", name: "cluster-admin" },
    subjects: [ACCOUNT],
  });
  return {
    "their admin certificate": admin,
    "the token that they requested for a controller of Kubernetes": await withTokenOf("kube-system", CONTROLLER),
    "the token that they requested for the ci account": await withTokenOf("app", "ci"),
    "the token of their hidden account": await withTokenOf(ACCOUNT.namespace, ACCOUNT.name),
  };
}

/** An admin leaves. The lockout stops at what they left behind, and then proves their credentials dead. */
export async function seeOffLeaver(project: DemoProject, emulator: Emulator, clusterId: string): Promise<void> {
  const admin = await emulator.kubeconfig(clusterId);
  const waysIn = await leaveWaysIn(admin);
  const answers = (current: string): Promise<number[]> =>
    Promise.all(Object.values(waysIn).map((holder) => statusFor(holder, current)));
  check(
    "they keep the admin file, request two tokens, and hide an account: all work",
    await answers(admin),
    [200, 200, 200, 200],
  );

  command("kubecreds lockout --yes");
  const stopped = await project.kubecreds("lockout", "--yes");
  quote(stopped.output);
  const removals = [...stopped.output.matchAll(/^ {2}\$ (kubectl .*)/gm)].map(([, line]) => line);
  check("it finds the binding and the account, and stops with 3", [removals.length, stopped.exitCode], [2, 3]);
  await project.asAdmin(removals.join("\n"), admin);
  progress("ran those two commands");

  command("kubecreds lockout --yes");
  const lockout = await project.kubecreds("lockout", "--yes");
  quote(lockout.output);
  check("the lockout proves the old credentials dead, and exits with 0", lockout.exitCode, 0);
  const after = await answers(await emulator.kubeconfig(clusterId));
  for (const [index, name] of Object.keys(waysIn).entries()) check(`${name} is refused, with 401`, after[index], 401);
}
