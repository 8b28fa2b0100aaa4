import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { Command } from "commander";
import writeFileAtomic from "write-file-atomic";
import { kubeconfigDocument, type KubeContext, textOf } from "../../kube/kubeconfig";
import { linkTarget } from "../../kube/kubeconfig-store";
import { kubeconfigText } from "../../kube/kubeconfig-text";
import type { ProjectOptions } from "../../operations/project";
import { adminContext } from "../../ovh/kubeconfig";
import { durationOption } from "../duration-option";
import { addOvhOptions, openProject, type OvhOptions } from "../ovh-project";
import { addProjectOptions } from "../project";
import { readAccessKubeconfig } from "./access";
import { chooseCluster, fetchAdminKubeconfig } from "./admin";
import { checkOutput, kubectlFiles } from "./destination";
import { REMEMBERED_VARIABLES, type Source } from "./login";
import { mergeContext, readExisting } from "./merge";
import { execContext, loginFolder, saveLogin } from "./save-login";

interface KubeconfigOptions extends OvhOptions, ProjectOptions {
  readonly access?: string;
  readonly merge?: boolean;
  readonly exec?: boolean;
  readonly context?: string;
  readonly wait: number;
  readonly synthOutput?: string;
  readonly verbose?: boolean;
}

interface Fetched {
  /** Such as "the admin kubeconfig of cluster 1234". */
  readonly description: string;
  readonly context: KubeContext;
  /** The text as OVH gave it. */
  readonly raw?: string;
  readonly loginName: string;
  readonly source: Source;
}

const ACCESS_OPTIONS = ["stack", "var", "varFile", "lockTimeout", "skipSynth", "app", "synthOutput"];

const HELP = `
Examples:
  kubecreds kubeconfig prod -o prod.yaml       the admin kubeconfig, in a file of its own
  kubecreds kubeconfig prod --merge --exec     a context for kubectl that outlasts rotations
  kubecreds kubeconfig --access ci -o ci.yaml  the kubeconfig of the ClusterAccess "ci"

Exit statuses:
  0  done, perhaps with a warning
  1  failed, and no kubeconfig was changed`;

export function kubeconfigCommand(): Command {
  const command = new Command("kubeconfig")
    .description("fetch a cluster's admin kubeconfig from OVH, or a ClusterAccess kubeconfig from state")
    .argument("[cluster]", "the cluster's name or id (default: the project's only cluster)")
    .option("--access <which>", "give the kubeconfig of the ClusterAccess with this id or path")
    .option("--merge", "add or update one context, in --output or the file that kubectl would write")
    .option("--exec", "leave the key out: kubectl asks kubecreds for it, also after a rotation")
    .option("--context <name>", "name the context")
    .option("-o, --output <file>", "write this file, with mode 0600, instead of printing")
    .addOption(
      durationOption("--wait <duration>", "how long to wait for OVH's work on the cluster, or for a deploy", {
        zero: true,
      }).default(600_000, "10m"),
    );
  addOvhOptions(command).optionsGroup("With --access, in a cdktf project:");
  return addProjectOptions(command, "--synth-output <folder>")
    .addHelpText("after", HELP)
    .action((cluster: string | undefined, options: KubeconfigOptions) => {
      if (options.access === undefined) refuseAccessOptions(command);
      return giveKubeconfig(cluster, options);
    });
}

function refuseAccessOptions(command: Command): void {
  const given = ACCESS_OPTIONS.find((name) => command.getOptionValueSource(name) === "cli");
  const flag = command.options.find((option) => option.attributeName() === given)?.long;
  if (flag) throw new Error(`${flag} goes with --access. The admin kubeconfig comes from OVH, not from a stack.`);
}

async function giveKubeconfig(cluster: string | undefined, options: KubeconfigOptions): Promise<void> {
  const { access, output, context: chosenName } = options;
  if (output !== undefined) checkOutput(output);
  if (chosenName?.trim() === "") throw new Error("--context is empty. Give a name, or leave it out.");
  const files = output === undefined ? kubectlFiles() : [output];
  // So that a damaged file is refused before any wait.
  if (options.merge) readExisting(files);

  const fetched = await (access === undefined ? fetchAdmin(cluster, options) : fetchAccess(access, cluster, options));
  let context = { ...fetched.context, name: chosenName ?? fetched.context.name };
  if (options.exec) {
    const login = loginFolder(fetched.loginName);
    saveLogin(login, fetched.source, context);
    context = execContext(context, login);
  }
  if (options.merge) return merge(files, context, chosenName !== undefined, fetched.description);

  const asIssued = options.exec || chosenName !== undefined ? undefined : fetched.raw;
  const { name } = context;
  const text = asIssued ?? kubeconfigText(kubeconfigDocument({ ...context, clusterName: name, userName: name }));
  if (output === undefined) return console.log(text.trimEnd());
  await writeFileAtomic(linkTarget(output), text, { mode: 0o600 });
  console.error(`Wrote ${fetched.description} to ${output}.`);
}

async function merge(files: string[], context: KubeContext, isChosen: boolean, description: string): Promise<void> {
  const { file, name, isCurrent, previousServer } = await mergeContext(files, context, isChosen);
  const verb = previousServer === undefined ? "Added" : "Updated";
  console.error(`${verb} context "${name}" in ${file}, with ${description}.`);
  if (name !== context.name)
    console.error(`Its name has an ending to tell it from "${context.name}" of another cluster.`);
  if (previousServer && previousServer !== context.cluster.server)
    console.error(`It used to lead to ${previousServer}. The entries of that cluster and its user stay in the file.`);
  if (!isCurrent) console.error('The current context is unchanged. "kubectl config use-context" switches to this one.');
}

async function fetchAdmin(wanted: string | undefined, options: KubeconfigOptions): Promise<Fetched> {
  const project = openProject(options);
  const kubeId = await chooseCluster(project, wanted);
  const raw = await fetchAdminKubeconfig(project.cluster(kubeId), options.wait);
  const context = adminContext(raw);
  // An ovh.conf in whatever folder kubectl later runs in must not count.
  const folder = existsSync("ovh.conf") ? process.cwd() : homedir();
  return {
    description: `the admin kubeconfig of cluster ${kubeId}`,
    context,
    raw,
    loginName: encodeURIComponent(kubeId),
    source: {
      ...originOf(context, folder),
      kubeId,
      ovh: { serviceName: options.serviceName, profile: options.profile },
    },
  };
}

async function fetchAccess(access: string, cluster: string | undefined, options: KubeconfigOptions): Promise<Fetched> {
  const settings = { var: options.var, varFile: options.varFile, app: options.app, output: options.synthOutput };
  const choice = {
    ...settings,
    access,
    cluster,
    stack: options.stack,
    skipSynth: options.skipSynth,
    verbose: options.verbose,
  };
  const { path, stackDirectory, context, warning } = await readAccessKubeconfig(
    choice,
    options.lockTimeout ?? options.wait,
  );
  if (options.exec && !context.user.token) {
    throw new Error(`${path} signs in through OIDC, so its kubeconfig already holds no key. Leave out --exec.`);
  }
  if (warning) console.error(`warning: ${warning}`);
  const hash = createHash("sha256").update(`${path} ${context.cluster.server}`).digest("hex").slice(0, 12);
  return {
    description: `the kubeconfig of ${path}`,
    context,
    loginName: `access-${hash}`,
    source: { ...originOf(context, process.cwd()), choice: { ...settings, access: path }, stackDirectory },
  };
}

function originOf({ cluster }: KubeContext, folder: string): Pick<Source, "host" | "folder" | "env"> {
  const variables = REMEMBERED_VARIABLES.map((name) => [name, process.env[name]]).filter(([, value]) => value);
  return { host: textOf(cluster.server), folder, env: Object.fromEntries(variables) };
}
