import * as fs from "node:fs";
import * as path from "node:path";
import { kubernetesRequest } from "../../lib/emulator";
import { start } from "../cli/kubecreds-process";
import type { Cloud } from "../support/cloud";

export const EXAMPLE = path.join(__dirname, "../../examples/plain-hcl");
const KUBECREDS = path.join(__dirname, "../../dist/cli/main.js");
export const RESET = "module.demo.ovhkube_kubeconfig_reset.this";
export const SETTINGS = "/api/v1/namespaces/app/configmaps/settings";

/** The cloud's deployment, as a root module in plain HCL. */
export function plainRoot(cloud: Cloud) {
  const file = (name: string) => path.join(cloud.deployment.directory, name);
  const root = {
    file,
    stateText: () => fs.readFileSync(file("terraform.tfstate"), "utf8"),
    output: (name: string) => JSON.parse(root.stateText()).outputs[name].value,
    kubeconfig: () => cloud.emulator.kubeconfig(root.output("kube_id")),
    settings: async () => (await kubernetesRequest<any>(await root.kubeconfig(), "GET", SETTINGS)).body,
    /** Replaces the configuration with the one in `source`. */
    copy(source: string) {
      const configuration = (folder: string) => fs.readdirSync(folder).filter((name) => name.endsWith(".tf"));
      fs.mkdirSync(file("."), { recursive: true });
      for (const name of configuration(file("."))) fs.rmSync(file(name));
      for (const name of configuration(source)) fs.copyFileSync(path.join(source, name), file(name));
    },
    async run(...args: string[]) {
      const run = await cloud.deployment.start(...args).finished;
      if (run.code !== 0) throw new Error(`${args.join(" ")} exited with ${run.code}:\n${run.output}`);
      return run.output;
    },
    /** Starts the built command in the root module's folder. */
    kubecreds(...args: string[]) {
      const { directory, env, program } = cloud.deployment;
      return start(process.execPath, [KUBECREDS, ...args], directory, { ...env, TERRAFORM_BINARY_NAME: program });
    },
    apply: (...args: string[]) => root.run("apply", "-auto-approve", ...args),
    expectEmptyPlan: (...args: string[]) => root.run("plan", "-detailed-exitcode", ...args),
  };
  return root;
}
