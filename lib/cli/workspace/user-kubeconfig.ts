import * as fs from "node:fs";
import { fieldsOf } from "../../kube/kubeconfig";
import { editKubeconfig } from "../../kube/kubeconfig-store";
import { KubeconfigUser } from "../../workspace/definition/oidc-user";

/** Adds or updates one user. Like kubectl, it keeps the entry's other settings, such as `extra-scopes`. */
export async function storeUser(path: string, entry: KubeconfigUser): Promise<void> {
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
