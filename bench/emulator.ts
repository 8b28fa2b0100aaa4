import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { kubernetesRequest, startEmulator } from "../lib/emulator";
import { median } from "./support/rounds";
import { duration, ratioRow, type Row } from "./support/row";

const ROUNDS = 3;
const POOL = { name: "workers", flavorName: "b3-8", desiredNodes: 3 };
const DEPLOYMENTS = "/apis/apps/v1/namespaces/default/deployments";

interface Start {
  /** From asking for a cluster with one pool to its kubeconfig, with the pool READY. */
  readonly startMs: number;
  /** From then until a new Deployment has three available pods. Zero without workloads. */
  readonly rolloutMs: number;
  /** Resident in etcd and the Kubernetes programs at the end. */
  readonly mebibytes: number;
}

function programsMebibytes(): number {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss=,comm="], { encoding: "utf8" });
  const rows = table.split("\n").map((line) => line.trim().split(/\s+/));
  const below = (ancestor: string): string[][] =>
    rows.filter(([, parent]) => parent === ancestor).flatMap((row) => [row, ...below(row[0])]);
  const programs = below(String(process.pid)).filter(([, , , name]) => /kube-|etcd/.test(name));
  return programs.reduce((sum, [, , kibibytes]) => sum + Number(kibibytes), 0) / 1024;
}

async function rollOut(kubeconfig: string): Promise<number> {
  const start = performance.now();
  const labels = { app: "web" };
  const template = { metadata: { labels }, spec: { containers: [{ name: "web", image: "web:1" }] } };
  const spec = { replicas: 3, selector: { matchLabels: labels }, template };
  await kubernetesRequest(kubeconfig, "POST", DEPLOYMENTS, { metadata: { name: "web" }, spec });
  while (performance.now() - start < 60_000) {
    const reply = await kubernetesRequest<{ status: { availableReplicas?: number } }>(
      kubeconfig,
      "GET",
      `${DEPLOYMENTS}/web`,
    );
    if (reply.body.status.availableReplicas === spec.replicas) return performance.now() - start;
    await sleep(50);
  }
  throw new Error("The Deployment did not become available within a minute.");
}

async function startCluster(workloads: boolean): Promise<Start> {
  const emulator = await startEmulator({ workloads, operationMs: 0 });
  try {
    const start = performance.now();
    const { kubeconfig } = await emulator.createCluster({ nodepool: POOL });
    await emulator.settled();
    const startMs = performance.now() - start;
    return { startMs, rolloutMs: workloads ? await rollOut(kubeconfig) : 0, mebibytes: programsMebibytes() };
  } finally {
    await emulator.stop();
  }
}

/** Medians of interleaved starts of one emulated cluster, with workloads and without. */
export async function measureEmulator(): Promise<Row[]> {
  const on: Start[] = [];
  const off: Start[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    on.push(await startCluster(true));
    off.push(await startCluster(false));
  }
  const typical = (starts: Start[], key: keyof Start): number => median(starts.map((start) => start[key]));
  const [memoryOn, memoryOff] = [on, off].map((starts) => Math.round(typical(starts, "mebibytes")));
  return [
    ratioRow(
      "An emulated cluster's start, with workloads / without",
      typical(on, "startMs"),
      typical(off, "startMs"),
      1.5,
    ),
    {
      measure: "Its memory, with workloads / without",
      figures: `${memoryOn} MiB / ${memoryOff} MiB`,
      result: `${(memoryOn / memoryOff).toFixed(2)} ×`,
    },
    {
      measure: "Its first Deployment becomes available",
      figures: "3 pods",
      result: duration(typical(on, "rolloutMs")),
    },
  ];
}
