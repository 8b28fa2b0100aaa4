// Staging and prod, from one construct. docs/guides/platform.md deploys, rotates, wipes and destroys them.
import { App, TerraformOutput, TerraformStack } from "cdktf";
import { OvhKubeProvider } from "cdktf-kubecreds";
import { Platform } from "./platform";

const environments = {
  staging: { webNodes: 1, disposable: true },
  prod: { webNodes: 3, disposable: false },
};
const issuerUrl = process.env.OIDC_ISSUER_URL ?? "https://login.example.invalid";

const app = new App();
for (const [name, settings] of Object.entries(environments)) {
  // A stack each, so that a run in staging cannot touch prod.
  const stack = new TerraformStack(app, name);
  new OvhKubeProvider(stack, "ovh");
  const platform = new Platform(stack, "platform", { name, issuerUrl, ...settings });
  new TerraformOutput(stack, "ci_kubeconfig", { value: platform.ci.kubeconfig });
  new TerraformOutput(stack, "team_kubeconfig", { value: platform.team.kubeconfig });
}
app.synth();
