#!/usr/bin/env node
import { writeFileSync } from "node:fs";
import type { Command } from "commander";

const VERBOSE = "--verbose";

interface Entry {
  readonly summary: string;
  load(): Command;
}

/* eslint-disable @typescript-eslint/no-require-imports -- only the command that runs is loaded, to start fast */
const COMMANDS: Record<string, Entry> = {
  rotate: {
    summary: "give a cluster a new CA, and kill its kubeconfigs",
    load: () => (require("./reset") as typeof import("./reset")).rotateCommand(),
  },
  wipe: {
    summary: "erase a cluster's contents, and deploy them again",
    load: () => (require("./reset") as typeof import("./reset")).wipeCommand(),
  },
  reset: {
    summary: "the older name of wipe",
    load: () => (require("./reset") as typeof import("./reset")).resetCommand(),
  },
  revoke: {
    summary: "replace one account, and prove its old token dead",
    load: () => (require("./revoke") as typeof import("./revoke")).revokeCommand(),
  },
  lockout: {
    summary: "end every certificate and token that a former admin may hold",
    load: () => (require("./lockout") as typeof import("./lockout")).lockoutCommand(),
  },
  audit: {
    summary: "show who can get into a cluster, and what is not declared",
    load: () => (require("./audit") as typeof import("./audit")).auditCommand(),
  },
  kubeconfig: {
    summary: "fetch a kubeconfig, or add a context for kubectl",
    load: () => (require("./kubeconfig") as typeof import("./kubeconfig")).kubeconfigCommand(),
  },
  status: {
    summary: "list clusters with their status and CA age",
    load: () => (require("./status") as typeof import("./status")).statusCommand(),
  },
  workspace: {
    summary: "do the jobs of Open OnDemand's login hooks",
    load: () => (require("./workspace") as typeof import("./workspace")).workspaceCommand(),
  },
  nutanix: {
    summary: "make OpenShift's Nutanix credentials",
    load: () => (require("./nutanix") as typeof import("./nutanix")).nutanixCommand(),
  },
  emulator: {
    summary: "run a local OVHcloud Managed Kubernetes API",
    load: () => (require("./emulator") as typeof import("./emulator")).emulatorCommand(),
  },
  "install-provider": {
    summary: "install the provider for plain HCL",
    load: () => (require("./install-provider") as typeof import("./install-provider")).installProviderCommand(),
  },
};

function withVerbose(command: Command): Command {
  if (command.commands.length > 0) command.commands.forEach(withVerbose);
  else if (!command.options.some(({ long }) => long === VERBOSE))
    command.option(VERBOSE, "also print Terraform's output, and an error's stack trace");
  return command;
}

async function main(words: string[]): Promise<void> {
  // kubectl runs this before each of its commands, so it skips even the argument parser.
  if (words[0] === "credential" && words.length === 2) {
    const { execCredential } = require("./kubeconfig/credential") as typeof import("./kubeconfig/credential");
    return writeFileSync(1, await execCredential(words[1]));
  }
  // The reader of a pipe, such as `head`, may leave before the output ends, and a terminal may be closed.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE" && error.code !== "EIO") throw error;
    });
  }
  const { Command } = require("commander") as typeof import("commander");
  // Required and not read, so that the standalone executable contains it
  const { version } = require("../../package.json") as { version: string };
  const program = new Command("kubecreds").description("Keep Kubernetes cluster credentials correct.").version(version);
  for (const [name, { summary, load }] of Object.entries(COMMANDS)) {
    program.addCommand((words.includes(name) ? withVerbose(load()) : new Command(name)).summary(summary));
  }
  await program.enablePositionalOptions().parseAsync(words, { from: "user" });
}

main(process.argv.slice(2)).catch((error: Error) => {
  (require("./exit") as typeof import("./exit")).fail(error, process.argv.includes(VERBOSE));
});
