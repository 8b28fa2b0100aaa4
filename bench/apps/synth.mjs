// Synthesizes one stack of `count` clusters or workspaces, and prints how long that took once the code was loaded.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { App, TerraformStack } from "cdktf";
import { Cluster, OvhKubeProvider, UserWorkspace, WorkspacePart, WorkspaceRoles } from "cdktf-kubecreds";

const HOOK_ENV = "NAMESPACE_PREFIX=user-\nNETWORK_POLICY_ALLOW_CIDR=10.0.0.5/32\nUSE_JOB_POD_REAPER=true\n";
const TEMPLATE = "{ apiVersion: v1, kind: ResourceQuota, metadata: { name: $NAMESPACE }, spec: { hard: { pods: 9 } } }";

const [kind, count] = [process.argv[2], Number(process.argv[3])];
const folder = mkdtempSync(join(tmpdir(), "kubecreds-synth-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const [hookEnv, template] = [join(folder, "hook.env"), join(folder, "quota.yaml")];
writeFileSync(hookEnv, HOOK_ENV);
writeFileSync(template, TEMPLATE);

const connect = (stack, id) => new Cluster(stack, id, { serviceName: "bench", region: "GRA11" }).connect();
const builders = {
  clusters(stack) {
    for (let index = 0; index < count; index++) connect(stack, `cluster${index}`);
  },
  workspaces(stack) {
    const connection = connect(stack, "hpc");
    new WorkspaceRoles(stack, "roles", { connection });
    const site = { connection, hookEnv, parts: [WorkspacePart.templates(template)] };
    for (let index = 0; index < count; index++) {
      new UserWorkspace(stack, `user${index}`, { ...site, username: `user${index}` });
    }
  },
};

const start = performance.now();
const app = new App({ outdir: join(folder, "cdktf.out") });
const stack = new TerraformStack(app, "main");
new OvhKubeProvider(stack, "ovh");
builders[kind](stack);
app.synth();
console.log(performance.now() - start);
