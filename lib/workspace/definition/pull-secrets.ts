import { KubernetesObject } from "./objects";

/** An account's list is shared with others, such as OpenShift. This tells our entries, so that a renamed one can go. */
export const PULL_SECRETS_ANNOTATION = "kubecreds/image-pull-secrets";

export function pullSecretsOf({ imagePullSecrets }: KubernetesObject): string[] {
  return Array.isArray(imagePullSecrets) ? imagePullSecrets.map((entry) => String(entry?.name)) : [];
}

/** The account, annotated with its own pull secrets. */
export function notingPullSecrets(account: KubernetesObject): KubernetesObject {
  const annotations = { ...account.metadata.annotations, [PULL_SECRETS_ANNOTATION]: pullSecretsOf(account).join(",") };
  return { ...account, metadata: { ...account.metadata, annotations } };
}

/** The account as it should be written over `live`: with its own pull secrets, and those that others added. */
export function keepingOthersPullSecrets(account: KubernetesObject, live?: KubernetesObject): KubernetesObject {
  const earlier = live?.metadata.annotations?.[PULL_SECRETS_ANNOTATION]?.split(",") ?? [];
  const own = pullSecretsOf(account);
  const kept = (live ? pullSecretsOf(live) : []).filter((name) => own.includes(name) || !earlier.includes(name));
  return { ...notingPullSecrets(account), imagePullSecrets: [...new Set([...kept, ...own])].map((name) => ({ name })) };
}
