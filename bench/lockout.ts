import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { findProgram, startEmulator } from "../lib/emulator";
import { temporaryFolder } from "../lib/emulator/tools/processes";
import { KubeClient } from "../lib/kube/client";
import { replaceAccounts } from "../lib/operations/lockout/accounts";
import { findDependents } from "../lib/operations/lockout/dependents";
import { Journal } from "../lib/operations/lockout/journal";
import { listAccounts, serverTime } from "../lib/operations/lockout/objects";
import { inParallel } from "../lib/ovh/concurrency";
import { parseAdminKubeconfig } from "../lib/ovh/kubeconfig";
import { medians } from "./support/rounds";
import { duration, ratioRow, type Row } from "./support/row";

const ROUNDS = 3;
const WRITERS = 8;
const ACCOUNTS = "/api/v1/namespaces/bench/serviceaccounts";
const KUBECREDS = join(__dirname, "../dist/cli/main.js");
const PEAK_MEMORY = join(__dirname, "apps/peak-memory.cjs");

/** Each has a label, and so a field manager to put back. */
function addAccounts(client: KubeClient, from: number, to: number): Promise<void> {
  const names = Array.from({ length: to - from }, (_, index) => `account-${from + index}`);
  return inParallel(names, (name) => client.post(ACCOUNTS, { metadata: { name, labels: { bench: "yes" } } }), WRITERS);
}

export async function measureLockout(few = 100, many = 1_000): Promise<Row[]> {
  const kubectl = await findProgram("kubectl");
  const emulator = await startEmulator({ workloads: false });
  const folder = await temporaryFolder(join(tmpdir(), "kubecreds-bench-"));
  const run = (program: string, ...args: string[]): Promise<{ stdout: string }> =>
    promisify(execFile)(program, [...args, "--kubeconfig=admin.yaml"], {
      cwd: folder.path,
      env: { HOME: folder.path, PEAK_MEMORY_FILE: "peaks" },
      maxBuffer: 2 ** 30,
    });
  try {
    const { kubeconfig } = await emulator.createCluster();
    writeFileSync(join(folder.path, "admin.yaml"), kubeconfig);
    const admin = parseAdminKubeconfig(kubeconfig);
    const client = new KubeClient(admin, admin, { keepAlive: true });
    await client.post("/api/v1/namespaces", { metadata: { name: "bench" } });

    let longestAbsenceMs = 0;
    const replace = async (): Promise<number> => {
      const start = performance.now();
      const journal = await Journal.open(join(folder.path, "journal.json"), client, await serverTime(client));
      const accounts = (await listAccounts(client)).filter(({ metadata }) => metadata.name.startsWith("account-"));
      const context = { client, journal, signal: new AbortController().signal };
      const result = await replaceAccounts(context, accounts, { dependents: await findDependents(client) });
      await journal.removeCopy(client);
      journal.removeFile();
      if (result.problems.length > 0) throw new Error(`An account was not replaced: ${result.problems[0].reason}`);
      longestAbsenceMs = Math.max(longestAbsenceMs, result.longestAbsenceMs);
      return performance.now() - start;
    };
    const replaceWithKubectl = async (): Promise<number> => {
      const { stdout } = await run(
        kubectl,
        "get",
        "serviceaccounts",
        "--namespace=bench",
        "--selector=bench",
        "-o=json",
      );
      writeFileSync(join(folder.path, "accounts.json"), stdout);
      const start = performance.now();
      await run(kubectl, "replace", "--force", "--validate=false", "--filename=accounts.json");
      return performance.now() - start;
    };
    const wholeCommand = async (): Promise<number> => {
      await run(process.execPath, KUBECREDS, "audit", "--accept");
      const start = performance.now();
      await run(process.execPath, "--require", PEAK_MEMORY, KUBECREDS, "lockout", "--keep-ca", "--yes");
      return performance.now() - start;
    };

    await addAccounts(client, 0, few);
    const [replacingFew] = await medians(ROUNDS, replace);
    const commandForFew = await wholeCommand();
    await addAccounts(client, few, many);
    const [replacingMany, byKubectl] = await medians(ROUNDS, replace, replaceWithKubectl);
    const commandForMany = await wholeCommand();

    const [fewText, manyText] = [few, many].map((count) => count.toLocaleString("en"));
    const peakMiB = Number(readFileSync(join(folder.path, "peaks"), "utf8").trim().split("\n").at(-1)) / 1024;
    return [
      ratioRow(`Lockout of ${manyText} / ${fewText} accounts, with its 12 s wait`, commandForMany, commandForFew, 11),
      ratioRow(`Replacing ${manyText} / ${fewText} accounts`, replacingMany, replacingFew, 11),
      ratioRow(`Replacing ${manyText} accounts / \`kubectl replace --force\``, replacingMany, byKubectl, 1),
      {
        measure: `Peak memory of a lockout of ${manyText} accounts`,
        figures: "",
        result: `${Math.round(peakMiB)} MiB`,
      },
      {
        measure: "Longest time for which an account was missing, at most",
        figures: "",
        result: duration(longestAbsenceMs),
      },
    ];
  } finally {
    await Promise.all([emulator.stop(), folder.remove()]);
  }
}
