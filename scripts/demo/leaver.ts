import { parse, stringify } from "yaml";
import { type Emulator, kubernetesRequest } from "../../lib/emulator";
import { statusFor } from "./inspect";
import type { DemoProject } from "./project";
import { check, command, progress, quote } from "./report";

const ACCOUNT = { kind: "ServiceAccount", namespace: "kube-system", name: "metrics-reader" };
const BINDING = "system:controller:metrics-reader";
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
    "the token that they requested for the ci account": await withTokenOf("app", "ci"),
    "the token of their hidden account": await withTokenOf(ACCOUNT.namespace, ACCOUNT.name),
  };
}

/** An admin leaves. The audit finds what they left behind, and the rotation proves their credentials dead. */
export async function seeOffLeaver(project: DemoProject, emulator: Emulator, clusterId: string): Promise<void> {
  const admin = await emulator.kubeconfig(clusterId);
  const waysIn = await leaveWaysIn(admin);
  const answers = (current: string): Promise<number[]> =>
    Promise.all(Object.values(waysIn).map((holder) => statusFor(holder, current)));
  check(
    "they keep the admin file, request a token, and hide an account: all work",
    await answers(admin),
    [200, 200, 200],
  );

  command("kubecreds audit");
  const found = await project.kubecreds("audit");
  quote(/^== Unexplained\n[^]*?\n\n/m.exec(found.output)?.[0] ?? found.output);
  const removals = [...found.output.matchAll(/^ {2}\$ (.*)/gm)].map(([, line]) => line);
  check("the audit finds the binding and the account, and fails", [removals.length, found.succeeded], [2, false]);
  await project.asAdmin(removals.join("\n"), admin);
  progress("ran those two commands");

  command("kubecreds rotate --yes");
  const rotation = await project.kubecreds("rotate", "--yes");
  quote(rotation.output);
  check("the rotation proves the old credentials dead, and exits with 0", rotation.succeeded, true);
  const after = await answers(await emulator.kubeconfig(clusterId));
  for (const [index, name] of Object.keys(waysIn).entries()) check(`${name} is refused, with 401`, after[index], 401);

  command("kubecreds audit");
  const clean = await project.kubecreds("audit");
  quote(clean.output.trimEnd().split("\n").at(-1) ?? "");
  check("the audit exits with 0", clean.succeeded, true);
}
