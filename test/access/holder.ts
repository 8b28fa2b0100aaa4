import { setTimeout as sleep } from "node:timers/promises";
import { parse, stringify } from "yaml";
import { kubernetesRequest } from "../../lib/emulator";

export const tokenOf = (kubeconfig: string): string => parse(kubeconfig).users[0].user.token;

/** The same server and CA, with another token. */
export function withToken(kubeconfig: string, token: string) {
  const config = parse(kubeconfig);
  config.users[0].user = { token };
  return stringify(config);
}

export const status = async (kubeconfig: string, path: string, method = "GET", body?: object) =>
  (await kubernetesRequest(kubeconfig, method, path, body)).status;

/** Checks the status that each GET has, all in one comparison. */
export async function expectStatuses(kubeconfig: string, expected: Record<string, number>) {
  const actual = await Promise.all(Object.keys(expected).map(async (path) => [path, await status(kubeconfig, path)]));
  expect(Object.fromEntries(actual)).toEqual(expected);
}

export async function eventually(check: () => Promise<unknown>) {
  for (const deadline = Date.now() + 120_000; ; await sleep(250)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** The API server caches a token for ten seconds, so a revocation can take that long to show. */
export const expectRevoked = (kubeconfig: string) =>
  eventually(async () => expect(await status(kubeconfig, "/api")).toBe(401));
