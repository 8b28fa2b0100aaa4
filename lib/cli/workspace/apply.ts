import { WORKSPACE_LABEL, userBindingName } from "../../workspace/definition/names";
import { KubernetesObject, ObjectMetadata } from "../../workspace/definition/objects";
import { keepingOthersPullSecrets } from "../../workspace/definition/pull-secrets";
import { WorkspaceSettings } from "../../workspace/definition/settings";
import { Workspace } from "./describe";
import { ClusterChoice, Kubectl } from "./kubectl";

const OWNER_ANNOTATION = "kubecreds/username";

/** Creates or updates the workspace, and returns kubectl's account of it. */
export function applyWorkspace({ settings, objects }: Workspace, flags: Partial<ClusterChoice>): string {
  const kubeconfig = flags.kubeconfig ?? settings.hookEnv?.variables.get("KUBECONFIG") ?? process.env.KUBECONFIG;
  if (!kubeconfig) {
    throw new Error("no cluster was named. Pass --kubeconfig or set KUBECONFIG; ~/.kube/config is never assumed.");
  }
  const kubectl = new Kubectl({ kubeconfig, context: flags.context });
  // kubectl would apply the good objects before it reported one of an unknown kind.
  kubectl.run(["create", "--dry-run=client"], objects);
  claimNamespace(kubectl, settings);
  const wanted = rolesFirst(objects).map((object) => sharePullSecrets(kubectl, object));
  // Server-side, as that needs no right to read Secrets and leaves no copy of one in an annotation.
  return kubectl.run(["apply", "--server-side", "--force-conflicts", "--field-manager=kubecreds"], wanted);
}

/** The API server takes an account's pull secrets as one value, so an apply would drop those of others. */
function sharePullSecrets(kubectl: Kubectl, object: KubernetesObject): KubernetesObject {
  if (object.kind !== "ServiceAccount" || !object.imagePullSecrets) return object;
  const json = kubectl.run(["get", "--ignore-not-found", "--output=json"], [object]);
  const found = json ? (JSON.parse(json) as KubernetesObject & { items?: KubernetesObject[] }) : undefined;
  return keepingOthersPullSecrets(object, found?.items ? found.items[0] : found);
}

/** An account that is not admin can bind only a Role that already exists. */
function rolesFirst(objects: KubernetesObject[]): KubernetesObject[] {
  const isBinding = ({ kind }: KubernetesObject): number => Number(kind.endsWith("RoleBinding"));
  return objects.toSorted((left, right) => isBinding(left) - isBinding(right));
}

/** Each login is a run of its own, so only the cluster can tell that `jo.smith` and `jo-smith` collide. */
function claimNamespace(kubectl: Kubectl, settings: WorkspaceSettings): void {
  const { username, namespace } = settings;
  let existing = namespaceMetadata(kubectl, namespace);
  if (!existing) {
    const labels = { [WORKSPACE_LABEL.key]: WORKSPACE_LABEL.value };
    const metadata = { name: namespace, labels, annotations: { [OWNER_ANNOTATION]: username } };
    try {
      kubectl.run(["create"], [{ apiVersion: "v1", kind: "Namespace", metadata }]);
      return;
    } catch (error) {
      // Another login may have got there first.
      existing = namespaceMetadata(kubectl, namespace);
      if (!existing) throw error;
    }
  }
  const fault = ownershipFault(kubectl, settings, existing);
  if (fault) throw new Error(`the user "${username}" would get the namespace "${namespace}", which ${fault}.`);
}

function namespaceMetadata(kubectl: Kubectl, name: string): ObjectMetadata | undefined {
  const json = kubectl.run(["get", "namespace", name, "--ignore-not-found", "--output=json"]);
  return json ? (JSON.parse(json) as KubernetesObject).metadata : undefined;
}

function ownershipFault(kubectl: Kubectl, settings: WorkspaceSettings, existing: ObjectMetadata): string | undefined {
  const { username, namespace } = settings;
  if (existing.labels?.[WORKSPACE_LABEL.key] !== WORKSPACE_LABEL.value) {
    return "exists and is not a workspace. Set a NAMESPACE_PREFIX that no other namespace has";
  }
  const owner = existing.annotations?.[OWNER_ANNOTATION];
  if (owner === username) return undefined;
  if (owner !== undefined) return `belongs to "${owner}". Give one of them another login`;

  // Workspaces made by Terraform or by the shell hook are known by their binding.
  const binding = userBindingName(username);
  if (kubectl.run(["get", "rolebinding", binding, `--namespace=${namespace}`, "--ignore-not-found"])) return undefined;
  return (
    `seems to be another user's: it has no RoleBinding ${binding}. ` +
    `If it is theirs, annotate it with ${OWNER_ANNOTATION}=${username}`
  );
}
