import { parse, stringify } from "yaml";
import { kubernetesRequest } from "../../lib/emulator";
import { eventually } from "../support/eventually";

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

/** The API server caches a token for ten seconds, so a revocation can take that long to show. */
export const expectRevoked = (kubeconfig: string) =>
  eventually(async () => expect(await status(kubeconfig, "/api")).toBe(401));

/** A new token for the account of `token`, bound to no Secret, as `kubectl create token` gives. */
export async function requestToken(admin: string, token: string): Promise<string> {
  const [, , namespace, name] = JSON.parse(Buffer.from(token.split(".")[1], "base64url").toString()).sub.split(":");
  const url = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
  return (await kubernetesRequest<any>(admin, "POST", url, { spec: { expirationSeconds: 86400 } })).body.status.token;
}
