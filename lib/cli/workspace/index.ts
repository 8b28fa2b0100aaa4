import { Command, Option } from "commander";
import { stringify } from "yaml";
import { POD_SECURITY_LEVELS } from "../../workspace/definition/part";
import { applyWorkspace } from "./apply";
import { WorkspaceFlags, describeWorkspace } from "./describe";
import { setCredentials } from "./set-creds";

export function workspaceCommand(): Command {
  const workspace = new Command("workspace").description("do the jobs of Open OnDemand's Kubernetes login hooks");

  withParts(hookCommand(workspace, "apply"))
    .description("create or update a user's workspace, through kubectl")
    .option("--kubeconfig <file>", "the cluster's kubeconfig (default: KUBECONFIG, and never ~/.kube/config)")
    .option("--context <name>", "the context to use (default: the current one)")
    .action((username: string, hookEnv: string, flags: WorkspaceFlags & { kubeconfig?: string; context?: string }) => {
      process.stdout.write(applyWorkspace(describeWorkspace(username, hookEnv, flags), flags));
    });

  hookCommand(workspace, "set-creds")
    .description("store OOD_OIDC_ACCESS_TOKEN and OOD_OIDC_REFRESH_TOKEN in the user's own kubeconfig")
    .option("--kubeconfig <file>", "the file to write (default: .kube/config in the user's home)")
    .action(async (username: string, hookEnv: string, flags: { kubeconfig?: string }) => {
      process.stdout.write(await setCredentials(username, hookEnv, flags.kubeconfig));
    });

  withParts(hookCommand(workspace, "render"))
    .description("print the workspace as YAML, its image pull Secret included")
    .action((username: string, hookEnv: string, flags: WorkspaceFlags) => {
      const { objects } = describeWorkspace(username, hookEnv, flags);
      // kubectl reads YAML 1.1, in which a user named "no" needs quotes.
      const options = { compat: "yaml-1.1", lineWidth: 0, aliasDuplicateObjects: false };
      process.stdout.write(objects.map((object) => `---\n${stringify(object, options)}`).join(""));
    });

  return workspace;
}

function hookCommand(parent: Command, name: string): Command {
  return parent.command(name).argument("<user>", "the user's login").argument("<hook-env>", "the path of hook.env");
}

function withParts(command: Command): Command {
  const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  const level = (flag: string, effect: string): Option =>
    new Option(`${flag} <level>`, `${effect} pods that break this Pod Security level`).choices(POD_SECURITY_LEVELS);
  return command
    .option("--templates <path>", "add the site's YAML file, or folder of them (repeatable)", collect)
    .addOption(level("--pod-security", "refuse"))
    .addOption(level("--pod-security-warn", "warn of"))
    .addOption(level("--pod-security-audit", "audit"));
}
