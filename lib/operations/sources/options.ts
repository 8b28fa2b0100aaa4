import type { ProjectOptions } from "../project";
import type { DirectSettings } from "./direct-target";

/** Where a cluster is found, if not in a cdktf project. */
export interface SourceOptions extends Omit<DirectSettings, "signal"> {
  /** The name or id of a cluster at OVH, as with `--cluster`. No project is read, and nothing counts as declared. */
  readonly ovhCluster?: string;
  /** The Public Cloud project of `ovhCluster`. @default - OVH_CLOUD_PROJECT_SERVICE, or else any of the account's */
  readonly serviceName?: string;
  /** The profile in ovh.conf, for `ovhCluster`. @default - OVH_PROFILE */
  readonly profile?: string;
  /** The folder of a plain Terraform or OpenTofu root module, as with `--terraform`. */
  readonly rootModule?: string;
}

interface OtherOptions extends ProjectOptions {
  readonly targets?: string[];
  readonly cluster?: string;
  readonly all?: boolean;
  readonly allStacks?: boolean;
  readonly only?: boolean;
  readonly includeOtherChanges?: boolean;
  readonly kubeconfig?: string;
}

/** An option that would be ignored is refused, since its user expects something else to happen. */
export function refuseMixedSources(options: SourceOptions & OtherOptions): void {
  const { ovhCluster, rootModule } = options;
  const refuse = (given: Record<string, unknown>, reason: string): void => {
    const [flag] = Object.entries(given).find(([, value]) => value !== undefined && value !== false) ?? [];
    if (flag) throw new Error(`${flag} ${reason}`);
  };
  const forCdktf = {
    "--stack": options.stack,
    "--app": options.app,
    "--skip-synth": options.skipSynth,
    "--all-stacks": options.allStacks,
  };
  if (ovhCluster === undefined) {
    refuse({ "--service-name": options.serviceName, "--profile": options.profile }, "is for use with --cluster.");
    if (rootModule === "") throw new Error('--terraform is empty. Give a folder, such as ".".');
    if (rootModule !== undefined) refuse(forCdktf, "is for a cdktf project, and cannot be used with --terraform.");
    return;
  }
  if (ovhCluster === "") throw new Error("--cluster is empty. Give a cluster's name or id.");
  refuse(
    {
      "--terraform": rootModule,
      "Another name": options.targets?.[0] ?? options.cluster,
      "--all": options.all,
      "--only": options.only,
      "--var": options.var?.[0],
      "--var-file": options.varFile?.[0],
      "--include-other-changes": options.includeOtherChanges,
      "--kubeconfig": options.kubeconfig,
      ...forCdktf,
    },
    "cannot be used with --cluster, which takes one cluster from OVH and reads no project.",
  );
}
