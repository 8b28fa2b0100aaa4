import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import semver from "semver";
import which from "which";
import { installPackage } from "./conda";

/** A program that `findProgram` can provide. */
export type ProgramName =
  "terraform" | "tofu" | "etcd" | "kube-apiserver" | "kube-controller-manager" | "kube-scheduler" | "kubectl";

/** Options of `findProgram`. */
export interface FindProgramOptions {
  /**
   * The oldest version to accept, such as `1.14`.
   * @default 1.10 for terraform, 1.11 for tofu, 3.4 for etcd and 1.30 for the Kubernetes programs
   */
  readonly minimumVersion?: string;
}

interface Program {
  readonly condaPackage: string;
  readonly minimumVersion: string;
  readonly versionArguments: string[];
}

const kubernetesServer = { condaPackage: "kubernetes-server", minimumVersion: "1.30", versionArguments: ["--version"] };

const programs: Record<ProgramName, Program> = {
  terraform: { condaPackage: "terraform", minimumVersion: "1.10", versionArguments: ["version"] },
  tofu: { condaPackage: "opentofu", minimumVersion: "1.11", versionArguments: ["version"] },
  etcd: { condaPackage: "etcd", minimumVersion: "3.4", versionArguments: ["--version"] },
  "kube-apiserver": kubernetesServer,
  "kube-controller-manager": kubernetesServer,
  "kube-scheduler": kubernetesServer,
  kubectl: { condaPackage: "kubernetes-client", minimumVersion: "1.30", versionArguments: ["version", "--client"] },
};

const knownVersions = new Map<string, semver.SemVer | null>();

async function versionOf(path: string, program: Program): Promise<semver.SemVer | null> {
  if (!knownVersions.has(path)) {
    const env = { ...process.env, CHECKPOINT_DISABLE: "1" };
    // A version manager's shim with no version selected fails here, and counts as absent.
    const { stdout } = await promisify(execFile)(path, program.versionArguments, { env }).catch(() => ({ stdout: "" }));
    knownVersions.set(path, semver.coerce(stdout));
  }
  return knownVersions.get(path) ?? null;
}

/** Returns the path of a program: the one on PATH if it is new enough, else one installed from conda-forge. */
export async function findProgram(name: ProgramName, options: FindProgramOptions = {}): Promise<string> {
  if (!Object.hasOwn(programs, name)) {
    throw new Error(`Unknown program "${name}". Choose one of ${Object.keys(programs).join(", ")}.`);
  }
  const program = programs[name];
  const minimum = options.minimumVersion ?? program.minimumVersion;
  if (!/^\d+(\.\d+){0,2}$/.test(minimum)) {
    throw new Error(`minimumVersion must be a version such as "1.14", not "${minimum}".`);
  }
  for (const path of (await which(name, { all: true, nothrow: true })) ?? []) {
    const version = await versionOf(path, program);
    if (version && semver.satisfies(version, `>=${minimum}`)) return path;
  }
  const prefix = await installPackage(`${program.condaPackage}>=${minimum}`, `${name} ${minimum} or later on PATH`);
  return join(prefix, "bin", name);
}
