import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { CREDENTIAL_FILE } from "../lib/cli/kubeconfig/login";
import { type Emulator, startEmulator } from "../lib/emulator";
import { Kubeconfig } from "../lib/kube/kubeconfig";
import { medians } from "./support/rounds";
import { ratioRow, type Row } from "./support/row";

const KUBECREDS = join(__dirname, "../dist/cli/main.js");
const CLUSTERS = 200;
const LATENCY_MS = 50;

/** Nothing else is inherited: NODE_EXTRA_CA_CERTS alone can triple Node's start, which would flatter a ratio. */
async function timed(args: string[], env: Record<string, string>): Promise<{ ms: number; stdout: string }> {
  const start = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, args, { env, cwd: env.HOME });
  return { ms: performance.now() - start, stdout };
}

async function withEmulator(
  measure: (emulator: Emulator, env: Record<string, string>) => Promise<Row[]>,
): Promise<Row[]> {
  const emulator = await startEmulator({ controlPlanes: false, operationMs: 0 });
  const HOME = mkdtempSync(join(tmpdir(), "kubecreds-commands-"));
  try {
    return await measure(emulator, { ...emulator.env, HOME });
  } finally {
    await emulator.stop();
    rmSync(HOME, { recursive: true });
  }
}

/** The plugin of an `--exec` context, run as kubectl runs it: just after a check of the API server, and with one over loopback. */
export function measureExec(): Promise<Row[]> {
  return withEmulator(async (emulator, env) => {
    await emulator.createCluster();
    const { stdout } = await timed([KUBECREDS, "kubeconfig", "--exec"], env);
    const { cluster, user } = Kubeconfig.parse(stdout, "the kubeconfig").context();
    const { args } = user.exec as { args: string[] };
    const request = { HOME: env.HOME, KUBERNETES_EXEC_INFO: JSON.stringify({ spec: { cluster } }) };
    const call = async (lastChecked: Date): Promise<number> => {
      utimesSync(join(args[args.length - 1], CREDENTIAL_FILE), lastChecked, lastChecked);
      return (await timed(args, request)).ms;
    };
    const [cachedMs, checkedMs, bareMs] = await medians(
      31,
      () => call(new Date()),
      () => call(new Date(0)),
      async () => (await timed(["/dev/null"], request)).ms,
    );
    return [
      ratioRow("Cached `--exec` credential / bare `node`", cachedMs, bareMs, 2),
      ratioRow("The same when it checks the API server", checkedMs, bareMs),
    ];
  });
}

/** The whole command, Node's start included, against the latency alone of the calls that it made. */
export function measureStatus(): Promise<Row[]> {
  return withEmulator(async (emulator, env) => {
    for (let n = 0; n < CLUSTERS; n++) await emulator.createCluster({ name: `cluster-${n}` });
    emulator.latencyMs = LATENCY_MS;
    const rounds = 3;
    const [ms] = await medians(rounds, async () => (await timed([KUBECREDS, "status", "--max-age", "90d"], env)).ms);
    const inTurnMs = (emulator.calls.length / rounds) * LATENCY_MS;
    return [ratioRow(`\`status\` of ${CLUSTERS} clusters at ${LATENCY_MS} ms / its calls in turn`, ms, inTurnMs, 0.2)];
  });
}
