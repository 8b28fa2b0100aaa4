import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { ClusterConnection, Manifests } from "../lib";
import { findProgram, kubernetesRequest, startEmulator } from "../lib/emulator";
import { configMap, deployment, namespace, secret } from "../test/connection/objects";
import { Deployment } from "../test/support/deployment";
import { median } from "./support/rounds";
import { ratioRow, type Row } from "./support/row";

const OBJECTS = Number(process.env.KUBECREDS_BENCH_OBJECTS ?? 1_000);
const ROUNDS = Number(process.env.KUBECREDS_BENCH_ROUNDS ?? 3);
const PROBE = join(__dirname, "apps/peak-memory.cjs");

interface Timings {
  readonly applyMs: number;
  readonly planMs: number;
}

interface Footprint {
  readonly peakMb: number;
  readonly stateBytes: number;
  readonly inputBytes: number;
}

/** Of every ten objects, seven are ConfigMaps, one is a Secret and two are Deployments. */
function inputOf(count: number): string {
  const data = { "settings.ini": "key = value\n".repeat(20) };
  const objects = Array.from({ length: count }, (_, index) => {
    if (index % 10 < 2) return deployment(`app-${index}`, "app:1");
    return (index % 10 === 2 ? secret : configMap)(`app-${index}`, data);
  });
  return objects.map((object) => `---\n${JSON.stringify(object)}\n`).join("");
}

async function timed(action: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** Gives each contender a new namespace and a project folder that holds the input and the kubeconfig. */
async function prepare(kubeconfig: string, name: string, count: number): Promise<Deployment> {
  await kubernetesRequest(kubeconfig, "POST", "/api/v1/namespaces", namespace(name));
  const project = await Deployment.create("terraform");
  writeFileSync(join(project.root, "kubeconfig"), kubeconfig);
  writeFileSync(join(project.root, "input.yaml"), inputOf(count));
  return project;
}

async function runOurs(kubeconfig: string, name: string, count: number): Promise<Timings & Footprint> {
  const project = await prepare(kubeconfig, name, count);
  try {
    const [input, peaks] = [join(project.root, "input.yaml"), join(project.root, "peaks")];
    project.synth((stack) => {
      const connection = ClusterConnection.fromKubeconfig(stack, "k8s", { path: join(project.root, "kubeconfig") });
      // kubectl does not wait either.
      new Manifests(stack, "app", { connection, files: [input], namespace: name, wait: false });
    });
    await project.init();
    Object.assign(project.env, { NODE_OPTIONS: `--require ${JSON.stringify(PROBE)}`, PEAK_MEMORY_FILE: peaks });
    const applyMs = await timed(() => project.apply());
    const planMs = await timed(() => project.run("plan", "-detailed-exitcode"));
    const peakKib = Math.max(...readFileSync(peaks, "utf8").trim().split("\n").map(Number));
    const [stateBytes, inputBytes] = [project.stateText().length, readFileSync(input).length];
    return { applyMs, planMs, peakMb: (peakKib * 1024) / 1e6, stateBytes, inputBytes };
  } finally {
    project.remove();
  }
}

async function runKubectl(kubeconfig: string, name: string, count: number): Promise<Timings> {
  const project = await prepare(kubeconfig, name, count);
  try {
    const program = await findProgram("kubectl");
    const flags = ["--server-side", "--kubeconfig", "kubeconfig", "-n", name, "-f", "input.yaml"];
    const kubectl = (verb: string): Promise<unknown> =>
      promisify(execFile)(program, [verb, ...flags], { cwd: project.root, env: project.env });
    return { applyMs: await timed(() => kubectl("apply")), planMs: await timed(() => kubectl("diff")) };
  } finally {
    project.remove();
  }
}

export async function measureManifests(): Promise<Row[]> {
  const emulator = await startEmulator({ workloads: false });
  try {
    const { kubeconfig } = await emulator.createCluster();
    const [ours, kubectl]: [(Timings & Footprint)[], Timings[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      ours.push(await runOurs(kubeconfig, `ours-${round}`, OBJECTS));
      kubectl.push(await runKubectl(kubeconfig, `kubectl-${round}`, OBJECTS));
    }
    const large = await runOurs(kubeconfig, "large", OBJECTS * 10);

    const typical = (runs: Timings[], time: keyof Timings): number => median(runs.map((run) => run[time]));
    const [applyMs, planMs] = [typical(ours, "applyMs"), typical(ours, "planMs")];
    const [few, many] = [OBJECTS, OBJECTS * 10].map((count) => count.toLocaleString("en"));
    const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;
    return [
      ratioRow(
        `First deploy of ${few} objects / \`kubectl apply --server-side\``,
        applyMs,
        typical(kubectl, "applyMs"),
        1,
      ),
      ratioRow(`Their empty plan / \`kubectl diff --server-side\``, planMs, typical(kubectl, "planMs"), 1),
      ratioRow(`First deploy of ${many} / ${few} objects`, large.applyMs, applyMs, 11),
      ratioRow(`Empty plan of ${many} / ${few} objects`, large.planMs, planMs, 11),
      {
        measure: `Provider's peak memory at ${many} objects`,
        figures: `${Math.round(ours[0].peakMb)} MB at ${few}`,
        result: `${Math.round(large.peakMb)} MB`,
      },
      {
        measure: `State / input, at ${many} objects`,
        figures: `${megabytes(large.stateBytes)} / ${megabytes(large.inputBytes)}`,
        result: `${(large.stateBytes / large.inputBytes).toFixed(2)} ×`,
      },
    ];
  } finally {
    await emulator.stop();
  }
}
