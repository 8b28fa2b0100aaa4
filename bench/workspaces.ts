import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { App, TerraformStack } from "cdktf";
import { Cluster, OvhKubeProvider, UserWorkspace, WorkspacePart, WorkspaceRoles } from "../lib";

const ROUNDS = 3;
const HOOK_ENV = "NAMESPACE_PREFIX=user-\nNETWORK_POLICY_ALLOW_CIDR=10.0.0.5/32\nUSE_JOB_POD_REAPER=true\n";
const TEMPLATE = "{ apiVersion: v1, kind: ResourceQuota, metadata: { name: $NAMESPACE }, spec: { hard: { pods: 9 } } }";

export interface WorkspaceSynthTimes {
  /** From the first construct to the written stack, for 50 workspaces. */
  fiftyMs: number;
  /** The same for 500. */
  fiveHundredMs: number;
}

/** The best of a few interleaved runs. Each workspace reads hook.env and has a reaper binding and a site template. */
export function measureWorkspaceSynth(): WorkspaceSynthTimes {
  const folder = mkdtempSync(join(tmpdir(), "kubecreds-workspaces-"));
  try {
    writeFileSync(join(folder, "hook.env"), HOOK_ENV);
    writeFileSync(join(folder, "quota.yaml"), TEMPLATE);
    const rounds = Array.from({ length: ROUNDS }, () => [synthMs(folder, 50), synthMs(folder, 500)]);
    return {
      fiftyMs: Math.min(...rounds.map(([fifty]) => fifty)),
      fiveHundredMs: Math.min(...rounds.map(([, fiveHundred]) => fiveHundred)),
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function synthMs(folder: string, count: number): number {
  const start = performance.now();
  const app = new App({ outdir: join(folder, "cdktf.out") });
  const stack = new TerraformStack(app, "site");
  new OvhKubeProvider(stack, "ovh");
  const connection = new Cluster(stack, "hpc", { serviceName: "bench", name: "hpc", region: "GRA11" }).connect();
  new WorkspaceRoles(stack, "roles", { connection });
  const site = { hookEnv: join(folder, "hook.env"), parts: [WorkspacePart.templates(join(folder, "quota.yaml"))] };
  for (let user = 0; user < count; user++) {
    new UserWorkspace(stack, `user${user}`, { connection, username: `user${user}`, ...site });
  }
  app.synth();
  return performance.now() - start;
}

if (require.main === module) console.table(measureWorkspaceSynth());
