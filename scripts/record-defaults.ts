// Records the roles and bindings that a new API server gives itself, for `kubecreds audit` to compare with.
// Run it with that release's kube-apiserver first on PATH. What was recorded for other releases stays.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { kubernetesRequest, startEmulator } from "../lib/emulator";

const FILE = join(__dirname, "../lib/audit/private/recorded-defaults.json");
const KINDS = ["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"];

interface Listed {
  readonly metadata: { readonly name: string; readonly namespace?: string; readonly labels?: object };
  readonly aggregationRule?: object;
  readonly rules?: object[];
}

async function list(kubeconfig: string, kind: string): Promise<object[]> {
  const path = `/apis/rbac.authorization.k8s.io/v1/${kind.toLowerCase()}s`;
  const { body } = await kubernetesRequest<{ items: Listed[] }>(kubeconfig, "GET", path);
  return body.items.map(({ metadata: { name, namespace, labels }, rules, ...rest }) => ({
    kind,
    metadata: { name, namespace, labels },
    ...rest,
    // A controller fills in the rules of an aggregated role.
    rules: rest.aggregationRule ? undefined : rules,
  }));
}

function save(minor: number, objects: object[]): void {
  const earlier = JSON.parse(readFileSync(FILE, "utf8")) as { object: object; minors: number[] }[];
  const minorsOf = new Map(
    earlier.map(({ object, minors }) => [JSON.stringify(object), minors.filter((other) => other !== minor)]),
  );
  for (const object of objects.map((item) => JSON.stringify(item))) {
    minorsOf.set(object, [...(minorsOf.get(object) ?? []), minor].sort());
  }
  const lines = [...minorsOf]
    .filter(([, minors]) => minors.length > 0)
    .map(([object, minors]) => `{"object":${object},"minors":${JSON.stringify(minors)}}`);
  writeFileSync(FILE, `[\n${lines.sort().join(",\n")}\n]\n`);
}

async function main(): Promise<void> {
  const emulator = await startEmulator();
  try {
    const { kubeconfig } = await emulator.createCluster();
    const { body } = await kubernetesRequest<{ gitVersion: string }>(kubeconfig, "GET", "/version");
    const objects = (await Promise.all(KINDS.map((kind) => list(kubeconfig, kind)))).flat();
    save(Number(body.gitVersion.split(".")[1]), objects);
    console.log(`Recorded ${objects.length} objects of Kubernetes ${body.gitVersion}.`);
  } finally {
    await emulator.stop();
  }
}

void main();
