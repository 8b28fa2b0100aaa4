import * as path from "node:path";
import { App, TerraformOutput, TerraformStack } from "cdktf";
import {
  Cluster,
  OvhKubeProvider,
  UserWorkspace,
  WorkspaceBootstrapAccount,
  WorkspacePart,
  WorkspaceRoles,
} from "cdktf-kubecreds";

// npx cdktf deploy --app "npx tsx examples/workspaces/main.ts", with the OVH_* variables of OVH or of the emulator.
const app = new App();
const stack = new TerraformStack(app, "workspaces");

new OvhKubeProvider(stack, "ovh");
const cluster = new Cluster(stack, "hpc", { name: "hpc", region: "GRA11", deletionProtection: false });
const connection = cluster.connect();

const site = {
  connection,
  hookEnv: path.join(__dirname, "hook.env"),
  parts: [WorkspacePart.podSecurity({ warn: "baseline" }), WorkspacePart.templates(path.join(__dirname, "quota.yaml"))],
};

new WorkspaceRoles(stack, "roles", { connection });
for (const username of ["jo.smith", "al@lab.org"]) new UserWorkspace(stack, username, { ...site, username });

// Everyone else gets their workspace at login, from `kubecreds workspace apply` with this kubeconfig.
const bootstrap = new WorkspaceBootstrapAccount(stack, "bootstrap", site);
new TerraformOutput(stack, "bootstrap-kubeconfig", { value: bootstrap.kubeconfig });

app.synth();
