import { Emulator, EmulatorOptions, startEmulator } from "../../lib/emulator";
import { Deployment, Engine } from "./deployment";

export const ROTATION = "POST /kube/{kubeId}/kubeconfig/reset";
export const WIPE = "POST /kube/{kubeId}/reset";
export const FETCH = "POST /kube/{kubeId}/kubeconfig";

/** An emulator, and a project that deploys to it, for the tests of one `describe`. They run in order and share both. */
export function useCloud(engine: Engine, options: EmulatorOptions = {}, minimumVersion?: string) {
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
  };

  beforeAll(async () => {
    cloud.emulator = await startEmulator({ workloads: false, ...options });
    cloud.deployment = await Deployment.create(
      engine,
      { ...cloud.emulator.env, OVHKUBE_SETTLE_TIME: "4s" },
      minimumVersion,
    );
  });
  beforeEach(() => cloud.forgetCalls());
  afterAll(async () => {
    await cloud.emulator?.stop();
    cloud.deployment?.remove();
  });
  return cloud;
}

export type Cloud = ReturnType<typeof useCloud>;

/** One apply, after which a plan must change no resource. */
export async function converge(deployment: Deployment, ...args: string[]) {
  const output = await deployment.apply(...args);
  expect(await deployment.plannedChanges()).toEqual([]);
  return output;
}
