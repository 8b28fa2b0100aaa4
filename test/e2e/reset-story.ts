import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { TerraformStack } from "cdktf";
import { EmulatorOptions } from "../../lib/emulator";
import { Cloud, deploy, ROTATION, WIPE, withCloud } from "../support/cloud";
import { Engine } from "../support/deployment";
import { eventually } from "../support/eventually";
import { timesDone } from "../support/full-cluster";
import { Terminal } from "../support/guide";
import { mainStack, Settings } from "../support/main-stack";
import { addSentinels, SENTINEL, TOKEN } from "../support/sentinel";

export const ROTATE = "ovhkube_kubeconfig_reset.rotate";
export const WIPER = "ovhkube_reset.wipe";
export const DAY_MS = 86_400_000;
export const IPS = ["127.0.0.1/32", "198.51.100.0/24"];

export const NOTHING = { writes: [], contentsLost: false, tokenReissued: false };
export const ONE_ROTATION = { writes: [ROTATION], contentsLost: false, tokenReissued: true };
export const ONE_WIPE = { writes: [WIPE], contentsLost: true, tokenReissued: true };

export const wipeTrigger = (a: string, more = {}) => ({ wipes: { wipe: { triggers: { a }, ...more } } });
export const rotationTrigger = (a: string, more = {}) => ({ rotations: { rotate: { triggers: { a }, ...more } } });

export type Ending = "a timeout" | "SIGINT" | "SIGTERM" | "SIGKILL" | "a killed provider" | "SIGHUP to the provider";

export interface StoryOptions extends Partial<Settings> {
  emulator?: EmulatorOptions;
  createBeforeDestroy?: boolean;
  isUndeployed?: boolean;
}

function storyIn(cloud: Cloud, engine: Engine, { more, createBeforeDestroy, ...settings }: StoryOptions) {
  const { emulator, deployment } = cloud;
  deployment.env.TERRAFORM_BINARY_NAME = engine;
  const stack = mainStack(cloud, {
    ...settings,
    workload: false,
    more(cluster) {
      addSentinels(TerraformStack.of(cluster), cluster, createBeforeDestroy);
      more?.(cluster);
    },
  });
  const stateFile = path.join(deployment.root, "main.tfstate");

  return {
    ...stack,
    ...{ cloud, emulator, deployment },
    wipes: () => timesDone(emulator, WIPE),
    rotations: () => timesDone(emulator, ROTATION),
    fails: (...args: string[]) => deployment.refused("apply", "-auto-approve", ...args),
    restrict: () => emulator.request("PUT", `/kube/${stack.kubeId()}/ipRestrictions`, { ips: IPS }),

    /** Gives a function that puts today's state back. */
    backUp() {
      const text = deployment.stateText();
      return () => fs.writeFileSync(stateFile, text);
    },

    async outside(route: string) {
      const body = route === WIPE ? { name: "prod", workerNodesPolicy: "reinstall" } : undefined;
      await emulator.request("POST", route.slice("POST ".length).replace("{kubeId}", stack.kubeId()), body);
      await emulator.settled();
    },

    /** Applies, and tells what OVH was sent and which sentinels were replaced. */
    async effects(...args: string[]) {
      const ids = () => [SENTINEL, TOKEN].map((address) => deployment.attributes(address)?.id);
      const before = ids();
      cloud.forgetCalls();
      const output = await deploy(deployment, ...args);
      const [contentsLost, tokenReissued] = ids().map((id, index) => id !== before[index]);
      return { output, writes: cloud.writes(), contentsLost, tokenReissued };
    },

    /** Pastes into a shell, in the project's folder, the last printed line that holds these words. */
    paste(words: string, flags = "") {
      const line = deployment.transcript.split("\n").findLast((each) => /^ {2}\w/.test(each) && each.includes(words));
      if (!line) throw new Error(`Nothing was printed with "${words}":\n${deployment.transcript}`);
      fs.writeFileSync(
        path.join(deployment.root, "cdktf.json"),
        JSON.stringify({ language: "typescript", app: "true" }),
      );
      return new Terminal(deployment.root, deployment.env, { [engine]: deployment.program }).run(`${line} ${flags}`);
    },

    /** Runs an apply that ends while OVH is still working on a call to `route`. The work is left on hold. */
    async interrupt(ending: Ending, route: string, ...args: string[]) {
      await deployment.init();
      const hold = emulator.holdOperation(route);
      const { child, finished } = deployment.start("apply", "-auto-approve", ...args);
      await Promise.race([hold.started, finished.then(({ output }) => Promise.reject(new Error(output)))]);
      const polled = emulator.calls.length + 2;
      await eventually(() => expect(emulator.calls.length >= polled || child.exitCode !== null).toBe(true));

      if (ending.includes("provider")) {
        const providers = execFileSync("pgrep", ["-P", String(child.pid)], { encoding: "utf8" });
        const signal = ending === "a killed provider" ? "SIGKILL" : "SIGHUP";
        for (const pid of providers.trim().split("\n")) process.kill(Number(pid), signal);
      } else if (ending !== "a timeout") {
        process.kill(-child.pid!, ending);
      }
      const { code, output } = await finished;
      expect(code).not.toBe(0);
      const finish = () => (hold.release(), emulator.settled());
      return { output, finish };
    },
  };
}

export type Story = ReturnType<typeof storyIn>;

/** A test on a deployed cluster of its own, with both resets, and sentinels in place of contents. */
export function story(name: string, engines: readonly Engine[], options: StoryOptions, body: (it: Story) => unknown) {
  for (const engine of engines) {
    test.concurrent(`${name}, on ${engine}`, () =>
      withCloud(engine, { controlPlanes: false, operationMs: 100, ...options.emulator }, async (cloud) => {
        const it = storyIn(cloud, engine, options);
        if (!options.isUndeployed) await it.edit().apply();
        await body(it);
      }),
    );
  }
}
