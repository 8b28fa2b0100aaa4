import { DNS_LABEL, MAX_LABEL_LENGTH } from "../../kube/names";

/** Marks a namespace as a workspace. The reapers find workspaces by it. */
export const WORKSPACE_LABEL = { key: "app.kubernetes.io/name", value: "open-ondemand" };
export const LAST_HOOK_ANNOTATION = "openondemand.org/last-hook-execution";

/** The namespace of the bootstrap account, and also its name and that of its role. */
export const ONDEMAND = "ondemand";
export const USER_ROLE = "ood-user";
export const INITIALIZER_ROLE = "ood-initializer";
/** The reaper's ClusterRole, its account and that account's namespace all have this name. */
export const JOB_POD_REAPER = "job-pod-reaper";

export const SYSTEM_NAMESPACES = ["default", "openshift", ONDEMAND, JOB_POD_REAPER];
export const SYSTEM_NAMESPACE_PREFIXES = ["kube-", "openshift-"];

const LOGIN = /^\w[\w@.-]*$/;

export function checkUsername(username: string): void {
  if (typeof username === "string" && LOGIN.test(username)) return;
  throw new Error(
    `the user name ${JSON.stringify(username)} is not an Open OnDemand login, which starts with a letter, a digit ` +
      `or "_" and may also hold "@", "." and "-".`,
  );
}

export function checkNamespacePrefix(prefix: string): void {
  if (DNS_LABEL.test(`${prefix}x`)) return;
  throw new Error(
    `the namespace prefix ${JSON.stringify(prefix)} cannot start a namespace. Use lower-case letters, digits and "-".`,
  );
}

/** Follows the job adapter's rule to the letter, since jobs go to the name that it derives. */
export function workspaceNamespace(username: string, prefix = ""): string {
  checkUsername(username);
  checkNamespacePrefix(prefix);
  const namespace = prefix + username.replace(/[.@]/g, "-");
  const fault = namespaceFault(namespace);
  if (fault) throw new Error(`the user "${username}" would get the namespace "${namespace}", which ${fault}.`);
  return namespace;
}

function namespaceFault(namespace: string): string | undefined {
  if (namespace.length > MAX_LABEL_LENGTH) {
    return `is longer than ${MAX_LABEL_LENGTH} characters. Shorten the prefix or the login`;
  }
  if (!DNS_LABEL.test(namespace)) {
    return (
      'is invalid: it may hold only lower-case letters, digits and inner "-". Open OnDemand would not find it ' +
      "under another name, so map this person to another login"
    );
  }
  if (SYSTEM_NAMESPACES.includes(namespace) || SYSTEM_NAMESPACE_PREFIXES.some((start) => namespace.startsWith(start))) {
    return 'belongs to the system. Set a namespace prefix such as "user-"';
  }
  return undefined;
}

export function userBindingName(username: string): string {
  return `${username}-${USER_ROLE}`;
}
