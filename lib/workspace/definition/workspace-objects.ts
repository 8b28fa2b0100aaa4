import { CLIENT_SECRET } from "./hook-env";
import { INITIALIZER_ROLE, LAST_HOOK_ANNOTATION, USER_ROLE, WORKSPACE_LABEL, userBindingName } from "./names";
import { KubernetesObject, isClusterScoped, mergeRepeats, roleBinding } from "./objects";
import { WorkspaceSettings } from "./settings";
import { Lookup } from "./template";

/**
 * Everything in one user's workspace, its namespace first. The constructs and the command line both start here.
 * `computed` is asked for the variables that the settings lack.
 */
export function workspaceObjects(settings: WorkspaceSettings, computed: Lookup = () => undefined): KubernetesObject[] {
  const { username, namespace, hookEnv } = settings;
  const lookup: Lookup = (name) => {
    if (name === CLIENT_SECRET || hookEnv?.secrets.has(name)) {
      throw new Error(`a template uses ${name}, but the OIDC client secret never goes to the cluster. Remove it.`);
    }
    return settings.variables.get(name) ?? computed(name);
  };
  const additions = settings.parts
    .flatMap((part) => part._objects({ username, namespace, lookup }))
    .map((object) => inNamespace(object, namespace));
  return mergeRepeats([...baseObjects(settings, lookup("TIMESTAMP")), ...pullSecretObjects(settings), ...additions]);
}

function inNamespace(object: KubernetesObject, workspace: string): KubernetesObject {
  const { namespace, ...metadata } = object.metadata;
  return {
    ...object,
    metadata: isClusterScoped(object.kind) ? metadata : { ...metadata, namespace: namespace || workspace },
  };
}

function baseObjects({ username, namespace, allowCidr }: WorkspaceSettings, timestamp?: string): KubernetesObject[] {
  return [
    {
      apiVersion: "v1",
      kind: "Namespace",
      metadata: {
        name: namespace,
        labels: { [WORKSPACE_LABEL.key]: WORKSPACE_LABEL.value },
        ...(timestamp && { annotations: { [LAST_HOOK_ANNOTATION]: timestamp } }),
      },
    },
    {
      apiVersion: "networking.k8s.io/v1",
      kind: "NetworkPolicy",
      metadata: { name: "deny-from-other-namespaces", namespace },
      spec: { podSelector: {}, ingress: [{ from: [{ podSelector: {} }, { ipBlock: { cidr: allowCidr } }] }] },
    },
    roleBinding({ name: `${username}-${INITIALIZER_ROLE}`, namespace }, INITIALIZER_ROLE, {
      kind: "ServiceAccount",
      name: "default",
      namespace,
    }),
    roleBinding({ name: userBindingName(username), namespace }, USER_ROLE, { kind: "User", name: username }),
  ];
}

function pullSecretObjects({ namespace, imagePullSecret }: WorkspaceSettings): KubernetesObject[] {
  if (!imagePullSecret) return [];
  const { name, dockerConfig } = imagePullSecret;
  return [
    {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name, namespace },
      type: "kubernetes.io/dockerconfigjson",
      stringData: { ".dockerconfigjson": dockerConfig },
    },
    {
      apiVersion: "v1",
      kind: "ServiceAccount",
      metadata: { name: "default", namespace },
      imagePullSecrets: [{ name }],
    },
  ];
}
