import { isDeepStrictEqual } from "node:util";
import { isMapping } from "../../rules/mapping";
import type { Fields } from "../model";
import { at, digestOf, groupBy, isEmpty, listOf } from "../fields";

/** What decides what a Pod runs and what it can reach. Values are text, and those that may be secret are digests. */
export interface PodContent extends Fields {
  /** By name, as are the other containers and the volumes. */
  readonly containers?: Record<string, Fields>;
  readonly initContainers?: Record<string, Fields>;
  readonly volumes?: Fields;
}

/** Every other field is compared, so that one which a later Kubernetes adds is too. */
const IGNORED = new Set([
  // The account is compared apart.
  ...["serviceAccount", "serviceAccountName"],
  // When a Pod runs, and how much it may use.
  ...["priority", "priorityClassName", "preemptionPolicy", "schedulerName", "schedulingGates", "readinessGates"],
  ...["topologySpreadConstraints", "podAffinity", "podAntiAffinity", "overhead", "resources", "resizePolicy"],
  ...["restartPolicy", "terminationGracePeriodSeconds", "activeDeadlineSeconds", "os", "enableServiceLinks"],
  // Controllers and admission plugins set these.
  ...["hostname", "subdomain", "imagePullPolicy", "pullPolicy", "terminationMessagePolicy"],
  // Quantities and file modes, which have several spellings.
  ...["sizeLimit", "divisor", "defaultMode", "mode"],
]);

/** What leaving a field out means. For any other field, that is `false`. */
const DEFAULTS = new Map(
  Object.entries({
    dnsPolicy: "ClusterFirst",
    terminationMessagePath: "/dev/termination-log",
    mountPropagation: "None",
    procMount: "Default",
    apiVersion: "v1",
    volumeMode: "Filesystem",
    expirationSeconds: "3600",
    operator: "Equal",
    hostPort: "0",
    hostUsers: "true",
    allowPrivilegeEscalation: "true",
    automountServiceAccountToken: "",
  }),
);

/** Maps whose keys the user chooses, so that `IGNORED` and `DEFAULTS` do not apply to them. */
const MAPS = new Set(["labels", "annotations", "nodeSelector", "matchLabels", "volumeAttributes"]);
const CONTROLLERS_LABEL = /^(pod-template-hash|(batch\.kubernetes\.io\/)?(controller-uid|job-name))$/;
/** Most annotations are notes, and some change at each restart. These ask for code, a network or a cloud role. */
const ACTIVE_ANNOTATION = /inject|sidecar|seccomp|\/networks$|^iam\./;
const APP_ARMOR = "container.apparmor.security.beta.kubernetes.io";
const TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount";
/** Charts often put a Pod's security setting in a container, or the reverse. The API server drops it there. */
const NOT_IN_CONTAINER = ["enabled", "fsGroup", "fsGroupChangePolicy", "supplementalGroups", "sysctls"];
const NOT_IN_POD = ["enabled", "allowPrivilegeEscalation", "capabilities", "privileged", "readOnlyRootFilesystem"];
const HANDLERS = ["livenessProbe", "readinessProbe", "startupProbe"];

/** One spelling for a manifest, the API server's copy of it, and the Kubernetes provider's state. */
function normalized(value: unknown): unknown {
  if (Array.isArray(value)) {
    const items = value.map(normalized).filter((item) => !isEmpty(item));
    // State does not tell a block from a list of one.
    return items.length === 1 && isMapping(items[0]) ? items[0] : items;
  }
  if (!isMapping(value)) return isEmpty(value) ? undefined : String(value);
  const fields = Object.entries(value)
    .filter(([key]) => !IGNORED.has(key))
    .map(([key, field]) => [key, MAPS.has(key) ? field : normalized(field)] as const)
    .filter(([key, field]) => !isEmpty(field) && field !== (DEFAULTS.get(key) ?? "false"));
  return Object.fromEntries(fields);
}

function itemsOf(value: unknown): Fields[] {
  return [value].flat().filter(isMapping);
}

/** The items by one of their fields. Kubernetes allows some to repeat, and then all count. */
function keyedBy(key: string, items: unknown, contentOf: (item: Fields) => unknown): Fields {
  const groups = [...groupBy(itemsOf(items), (item) => String(item[key]))];
  return Object.fromEntries(
    groups.map(([name, group]) => {
      const contents = group.map(({ [key]: _, ...rest }) => contentOf(rest));
      return [name, contents.length === 1 ? contents[0] : `digest:${digestOf(contents)}`];
    }),
  );
}

function digestOfWords(words: unknown): string | undefined {
  return isEmpty(words) ? undefined : `digest:${digestOf(listOf<unknown>(words).map((word) => String(word ?? "")))}`;
}

/** A probe or a hook runs a command, or has the node call a host. Service meshes rewrite its path and port. */
function handlerOf(handler: unknown): Fields {
  const host = at(handler, "httpGet").host || at(handler, "tcpSocket").host;
  return { command: digestOfWords(at(handler, "exec").command), host };
}

function present(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, field]) => !isEmpty(field)));
}

function without(fields: unknown, keys: string[]): Fields {
  return Object.fromEntries(Object.entries(at(fields)).filter(([key]) => !keys.includes(key)));
}

function containerOf(container: Fields, hostNetwork: unknown): Fields {
  const { command, args, env, volumeMounts, lifecycle, ports, ...rest } = container;
  // On the node's network every port is the node's, and the server says so only in a Pod.
  const hostPorts = hostNetwork === true ? [] : itemsOf(ports).flatMap(({ hostPort }) => hostPort || []);
  const plain = normalized({
    ...rest,
    securityContext: without(rest.securityContext, NOT_IN_CONTAINER),
    ...Object.fromEntries(HANDLERS.map((name) => [name, handlerOf(container[name])])),
    command: digestOfWords(command),
    args: digestOfWords(args),
    postStart: handlerOf(at(lifecycle).postStart),
    preStop: handlerOf(at(lifecycle).preStop),
    hostPorts,
  });
  const variableOf = ({ value, valueFrom }: Fields): unknown =>
    isEmpty(normalized(valueFrom)) ? digestOfWords([value]) : normalized(valueFrom);
  return present({
    ...at(plain),
    env: keyedBy("name", env, variableOf),
    volumeMounts: keyedBy("mountPath", volumeMounts, normalized),
  });
}

function volumeOf(volume: Fields): unknown {
  const { flexVolume, csi, ephemeral } = volume;
  const source = normalized({ ...volume, ephemeral: ephemeral && { spec: at(ephemeral, "volumeClaimTemplate").spec } });
  if (isEmpty(source)) return "emptyDir";
  const mayHoldSecret = !isEmpty(at(flexVolume).options) || !isEmpty(at(csi).volumeAttributes);
  return mayHoldSecret ? `digest:${digestOf(sorted(source))}` : source;
}

function sorted(value: unknown): unknown {
  if (!isMapping(value)) return value;
  return Object.keys(value)
    .sort()
    .map((key) => [key, sorted(value[key])]);
}

function filtered(map: unknown, isKept: (key: string) => boolean): Fields {
  const kept = Object.entries(at(map)).filter(([key]) => isKept(key));
  return Object.fromEntries(kept.map(([key, value]) => [key, String(value ?? "")]));
}

/** The API server copies this older annotation into a Pod's container, unless the Pod as a whole has that profile. */
function withAppArmor(container: Fields, template: Fields): Fields {
  const annotation = at(template, "metadata", "annotations")[`${APP_ARMOR}/${container.name}`];
  if (typeof annotation !== "string") return container;
  const profile = annotation.startsWith("localhost/")
    ? { type: "Localhost", localhostProfile: annotation.slice("localhost/".length) }
    : { type: annotation === "unconfined" ? "Unconfined" : "RuntimeDefault" };
  if (isDeepStrictEqual(profile, at(template, "spec", "securityContext").appArmorProfile)) return container;
  return { ...container, securityContext: { appArmorProfile: profile, ...at(container, "securityContext") } };
}

/** `template` has a Pod's `metadata` and `spec`. */
export function templateContent(template: Fields): PodContent {
  const { containers, initContainers, ephemeralContainers, volumes, tolerations, ...rest } = at(template, "spec");
  const { labels, annotations } = at(template, "metadata");
  const containersOf = (list: unknown): Fields =>
    keyedBy(
      "name",
      itemsOf(list).map((container) => withAppArmor(container, template)),
      (container) => containerOf(container, rest.hostNetwork),
    );
  const active = Object.entries(filtered(annotations, (key) => ACTIVE_ANNOTATION.test(key)));
  return present({
    containers: containersOf(containers),
    initContainers: containersOf(initContainers),
    ephemeralContainers: containersOf(ephemeralContainers),
    volumes: keyedBy("name", volumes, volumeOf),
    // Controllers add these tolerations, and the Kubernetes provider leaves them out of state.
    tolerations: normalized(itemsOf(tolerations).filter(({ key }) => !String(key).startsWith("node.kubernetes.io/"))),
    ...at(normalized({ ...rest, securityContext: without(rest.securityContext, NOT_IN_POD) })),
    labels: filtered(labels, (key) => !CONTROLLERS_LABEL.test(key)),
    annotations: Object.fromEntries(active.map(([key, value]) => [key, digestOfWords([value])])),
  });
}

/** Without what the scheduler, the Pod's controller and Kubernetes' own admission plugins change in each Pod. */
export function asInPod(content: PodContent, claimed: string[] = []): PodContent {
  const placement = ["nodeName", "nodeSelector", "affinity", "tolerations"];
  const rest = without(content, [...placement, "labels", "annotations", "imagePullSecrets"]);
  const volumes = Object.entries(content.volumes ?? {});
  const token = volumes.find(([name, source]) => isTokenVolume(name, source))?.[0];
  const withoutAdded = (containers: unknown): Fields =>
    Object.fromEntries(
      Object.entries(at(containers)).map(([name, container]) => {
        const mounts = Object.entries(at(container, "volumeMounts"));
        const kept = mounts.filter(([path, mount]) => path !== TOKEN_PATH || at(mount).name !== token);
        const env = { ...at(container, "env") };
        // An indexed Job tells each Pod its number.
        if (at(env.JOB_COMPLETION_INDEX).fieldRef) delete env.JOB_COMPLETION_INDEX;
        return [name, present({ ...at(container), env, volumeMounts: Object.fromEntries(kept) })];
      }),
    );
  return present({
    ...rest,
    containers: withoutAdded(content.containers),
    initContainers: withoutAdded(content.initContainers),
    volumes: Object.fromEntries(volumes.filter(([name]) => name !== token && !claimed.includes(name))),
  });
}

/** Whether it is the volume that admission adds for the account's token. Anyone can use its name, so its sources count. */
function isTokenVolume(name: string, source: unknown): boolean {
  const isUsual = ({ serviceAccountToken, configMap, downwardAPI, ...others }: Fields): boolean => {
    const isApiToken = serviceAccountToken && !at(serviceAccountToken).audience;
    const isCa = /^(kube-root-ca|openshift-service-ca)\.crt$/.test(`${at(configMap).name}`);
    return isEmpty(others) && Boolean(isApiToken || isCa || downwardAPI);
  };
  const sources = itemsOf(at(source, "projected").sources);
  return name.startsWith("kube-api-access-") && sources.length > 0 && sources.every(isUsual);
}
