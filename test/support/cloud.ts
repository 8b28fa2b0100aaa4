import { Emulator, EmulatorOptions, startEmulator } from "../../lib/emulator";
import { Deployment, Engine } from "./deployment";
import { isFullRun } from "./full";

export const ROTATION = "POST /kube/{kubeId}/kubeconfig/reset";
export const WIPE = "POST /kube/{kubeId}/reset";
export const FETCH = "POST /kube/{kubeId}/kubeconfig";

function unopenedCloud(engine: Engine, options: EmulatorOptions, minimumVersion?: string) {
  let seen = 0;
  const cloud = {
    emulator: undefined as unknown as Emulator,
    deployment: undefined as unknown as Deployment,
    /** The calls since the test began, or since `forgetCalls`. */
    calls: () => cloud.emulator.calls.slice(seen),
    forgetCalls: () => void (seen = cloud.emulator.calls.length),
    /** The routes of those calls that ask OVH to change something. */
    writes: () =>
      cloud
        .calls()
        .filter(({ method, route }) => method !== "GET" && route !== FETCH)
        .map(({ route }) => route),
    bodyOf: (route: string): any => cloud.calls().findLast((call) => call.route === route)?.body,
    async open() {
      cloud.emulator = await startEmulator({ workloads: false, ...options });
      const env = { ...cloud.emulator.env, OVHKUBE_SETTLE_TIME: "4s" };
      cloud.deployment = await Deployment.create(engine, env, minimumVersion);
    },
    async close() {
      await cloud.emulator?.stop();
      cloud.deployment?.remove();
    },
  };
  return cloud;
}

/** An emulator, and a project that deploys to it, which the tests of one `describe` share. */
export function useCloud(engine: Engine, options: EmulatorOptions = {}, minimumVersion?: string) {
  const cloud = unopenedCloud(engine, options, minimumVersion);
  beforeAll(() => cloud.open());
  beforeEach(() => cloud.forgetCalls());
  afterAll(() => cloud.close());
  return cloud;
}

/** The same for one test alone, which can then run beside others. */
export async function withCloud(engine: Engine, options: EmulatorOptions, test: (cloud: Cloud) => Promise<unknown>) {
  const cloud = unopenedCloud(engine, options);
  try {
    await cloud.open();
    await test(cloud);
  } finally {
    await cloud.close();
  }
}

export type Cloud = ReturnType<typeof unopenedCloud>;

/** One apply, after which a plan must change no resource. */
export async function converge(deployment: Deployment, ...args: string[]) {
  const output = await deployment.apply(...args);
  expect(await deployment.plannedChanges()).toEqual([]);
  return output;
}

/** One apply, for a step whose point is not the empty plan after it. Only a full run checks that plan too. */
export const deploy = (deployment: Deployment, ...args: string[]) =>
  isFullRun ? converge(deployment, ...args) : deployment.apply(...args);
