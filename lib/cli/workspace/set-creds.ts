import * as fs from "node:fs";
import * as paths from "node:path";
import { fieldsOf } from "../../kube/kubeconfig";
import { editKubeconfig } from "../../kube/kubeconfig-store";
import { CLIENT_SECRET, readHookEnv, requiredVariable } from "../../workspace/definition/hook-env";
import { checkUsername } from "../../workspace/definition/names";
import { KubeconfigUser, oidcUser } from "../../workspace/definition/oidc-user";
import { actingAs, findAccount } from "./account";

/** KUBECONFIG is ignored, as it is by the hook's `sudo`: in a login hook it names the bootstrap account's file. */
export async function setCredentials(username: string, hookEnvPath: string, kubeconfig?: string): Promise<string> {
  checkUsername(username);
  const hookEnv = readHookEnv(hookEnvPath, username);
  const idToken = process.env.OOD_OIDC_ACCESS_TOKEN;
  const entry = oidcUser(username, {
    usernamePrefix: hookEnv.variables.get("K8S_USERNAME_PREFIX"),
    issuerUrl: requiredVariable(hookEnv, "IDP_ISSUER_URL"),
    clientId: requiredVariable(hookEnv, "CLIENT_ID"),
    clientSecret: hookEnv.secrets.get(CLIENT_SECRET),
    idToken,
    refreshToken: process.env.OOD_OIDC_REFRESH_TOKEN,
  });

  const account = findAccount(username);
  const caller = process.geteuid?.();
  if (kubeconfig === undefined) {
    if (!account) throw new Error(`this machine has no account "${username}". Check the name, or pass --kubeconfig.`);
    if (caller !== 0 && caller !== account.uid) {
      throw new Error(`only root can write the kubeconfig of "${username}". Run as root, or pass --kubeconfig.`);
    }
    if (!paths.isAbsolute(account.home)) throw new Error(`"${username}" has no home folder. Pass --kubeconfig.`);
    kubeconfig = paths.join(account.home, ".kube", "config");
  }

  const store = storeUser.bind(undefined, kubeconfig, entry);
  await (account && caller === 0 ? actingAs(account, store) : store());
  const notice = idToken ? "" : " OOD_OIDC_ACCESS_TOKEN is not set, so no new token was stored.";
  return `User "${entry.name}" set in ${kubeconfig}.${notice}\n`;
}

/** Adds or updates one user. Like kubectl, it keeps the entry's other settings, such as `extra-scopes`. */
async function storeUser(path: string, entry: KubeconfigUser): Promise<void> {
  const mode = fs.existsSync(path) ? fs.statSync(path).mode : undefined;
  await editKubeconfig(path, mode ?? 0o600, (kubeconfig) => {
    const user = kubeconfig.entries("user").get(entry.name);
    const before = fieldsOf(user?.["auth-provider"]);
    const { name, config } = entry.user["auth-provider"];
    const kept = before.name === name ? fieldsOf(before.config) : {};
    const fields = { ...user, "auth-provider": { name, config: { ...kept, ...config } } };
    return { entries: [{ kind: "user", name: entry.name, fields }] };
  });
}
