import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { KINDS } from "../lib/audit/kinds";
import { findProgram, startEmulator } from "../lib/emulator";
import { temporaryFolder } from "../lib/emulator/tools/processes";
import { KubeClient } from "../lib/kube/client";
import { discover } from "../lib/kube/discovery";
import { parseAdminKubeconfig } from "../lib/ovh/kubeconfig";
import { medians } from "./support/rounds";
import { ratioRow, type Row } from "./support/row";

const [FEW, MANY] = [500, 5_000];
const ROUNDS = 5;
const WRITERS = 8;
const RBAC = "/apis/rbac.authorization.k8s.io/v1";
const KUBECREDS = join(__dirname, "../dist/cli/main.js");

/** Each binding has a subject of its own, and each tenth brings a new role. None is declared, so all are findings. */
async function addBindings(client: KubeClient, from: number, to: number): Promise<void> {
  const rules = [{ apiGroups: ["", "apps"], resources: ["pods", "secrets", "deployments"], verbs: ["get", "list"] }];
  let next = from;
  const write = async (): Promise<void> => {
    for (let index = next++; index < to; index = next++) {
      const role = `role-${Math.floor(index / 10)}`;
      if (index % 10 === 0) await client.post(`${RBAC}/clusterroles`, { metadata: { name: role }, rules });
      await client.post(index % 2 ? `${RBAC}/clusterrolebindings` : `${RBAC}/namespaces/default/rolebindings`, {
        metadata: { name: `binding-${index}` },
        roleRef: { kind: "ClusterRole", name: role },
        subjects: [{ kind: "User", name: `user-${index}` }],
      });
    }
  };
  await Promise.all(Array.from({ length: WRITERS }, write));
}

/** The whole process, with its output read and thrown away. */
async function timed(
  program: string,
  args: string[],
  home: string,
  status = 0,
): Promise<{ ms: number; stdout: string }> {
  const start = performance.now();
  const { code = 0, stdout } = await promisify(execFile)(program, args, {
    cwd: home,
    env: { HOME: home },
    maxBuffer: 2 ** 30,
  }).catch((failure) => failure);
  if (code !== status) throw new Error(`${program} exited with ${code}, not ${status}.`);
  return { ms: performance.now() - start, stdout };
}

export async function measureAudit(): Promise<Row[]> {
  const kubectl = await findProgram("kubectl");
  const emulator = await startEmulator({ workloads: false });
  const folder = await temporaryFolder(join(tmpdir(), "kubecreds-bench-"));
  try {
    const { kubeconfig } = await emulator.createCluster();
    writeFileSync(join(folder.path, "admin.yaml"), kubeconfig);
    const admin = parseAdminKubeconfig(kubeconfig);
    const client = new KubeClient(admin, admin, { keepAlive: true });
    const { resources } = await discover(client);
    const lists = KINDS.filter(({ kind }) => resources.some((served) => served.kind === kind)).map(
      ({ plural }) => plural,
    );

    const audit = async (bindings: number): Promise<number> => {
      const { ms, stdout } = await timed(
        process.execPath,
        [KUBECREDS, "audit", "--kubeconfig=admin.yaml"],
        folder.path,
        3,
      );
      if (!stdout.includes(`\n${bindings + bindings / 10} unexplained.`))
        throw new Error("The audit missed some bindings.");
      return ms;
    };
    const get = async (): Promise<number> =>
      (await timed(kubectl, ["get", lists.join(), "-A", "-o=json", "--kubeconfig=admin.yaml"], folder.path)).ms;

    await addBindings(client, 0, FEW);
    const [few, fewByKubectl] = await medians(ROUNDS, () => audit(FEW), get);
    await addBindings(client, FEW, MANY);
    const [many, manyByKubectl] = await medians(ROUNDS, () => audit(MANY), get);
    return [
      ratioRow("Audit of 5,000 / 500 bindings", many, few, 11),
      ratioRow("Audit / `kubectl get` of the same lists, at 5,000 bindings", many, manyByKubectl, 1.5),
      ratioRow("Audit / `kubectl get` of the same lists, at 500 bindings", few, fewByKubectl, 1.5),
    ];
  } finally {
    await Promise.all([emulator.stop(), folder.remove()]);
  }
}
