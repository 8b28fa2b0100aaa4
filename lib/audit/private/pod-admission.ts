import { isMapping } from "../../rules/mapping";
import { kindNamed } from "../kinds";
import { type Content, type Fields, type KubeObject, type LiveEntry, type Selector, selects } from "../model";
import { at, listOf, pruned } from "../fields";

const UID_RANGE = "openshift.io/sa.scc.uid-range";
/** What OpenShift's security context constraints fill in, besides the capabilities to drop. */
const CONSTRAINED = [
  "runAsUser",
  "runAsNonRoot",
  "fsGroup",
  "seLinuxOptions",
  "seccompProfile",
  "allowPrivilegeEscalation",
];

/** The mutating webhooks and policies that may change a new Pod or another workload. */
export class PodAdmission {
  private readonly mutators: Fields[];
  private readonly namespaces: Map<string, KubeObject["metadata"]>;

  constructor(entries: LiveEntry[]) {
    const objectsOf = (wanted: string): KubeObject[] =>
      entries.filter(({ kind }) => kind === wanted).map(({ object }) => object);
    this.mutators = [
      ...objectsOf("MutatingWebhookConfiguration").flatMap(({ webhooks }) => listOf(webhooks)),
      ...objectsOf("MutatingAdmissionPolicy").map((policy) => at(policy, "spec", "matchConstraints")),
    ];
    this.namespaces = new Map(objectsOf("Namespace").map(({ metadata }) => [metadata.name, metadata]));
  }

  mayChange({ kind, namespace = "", object }: LiveEntry): boolean {
    const plural = kindNamed(kind)?.plural ?? "";
    const matches = ({ rules, resourceRules, namespaceSelector, objectSelector }: Fields): boolean =>
      listOf(rules ?? resourceRules).some((rule) => matchesCreation(rule, plural)) &&
      selects(at(namespaceSelector) as Selector, this.namespaces.get(namespace)?.labels) &&
      selects(at(objectSelector) as Selector, object.metadata.labels);
    return this.mutators.some(matches);
  }

  /** The `content` of `live`, without what admission may have added to `wanted`. Only a Pod gets this allowance. */
  beforeAdmission(live: LiveEntry, content: Content, wanted: Content): Content {
    if (live.kind !== "Pod") return content;
    const isOnOpenShift = this.namespaces.get(live.namespace ?? "")?.annotations?.[UID_RANGE];
    const unconstrained = isOnOpenShift ? withoutConstraints(content, wanted) : content;
    return this.mayChange(live) ? withoutInjected(unconstrained, wanted) : unconstrained;
  }
}

function matchesCreation({ operations, resources }: Fields, plural: string): boolean {
  const hasAny = (list: unknown, ...wanted: string[]): boolean =>
    listOf<string>(list).some((item) => wanted.includes(item));
  return hasAny(operations, "*", "CREATE") && hasAny(resources, "*", "*/*", plural);
}

/** A mirror changes an image's registry and folder, and a signature check adds its digest. */
function isSameImage(live: unknown, wanted: unknown): boolean {
  const [actual, expected] = [live, wanted].map((image) => String(image).split("/").at(-1) as string);
  return [expected, `${expected}:latest`].some((name) => actual === name || actual.startsWith(`${name}@`));
}

function onlyKeysOf(live: unknown, wanted: unknown, convert = (field: unknown, _: unknown) => field): Fields {
  const shared = Object.entries(at(live)).filter(([key]) => isMapping(wanted) && Object.hasOwn(wanted, key));
  return Object.fromEntries(shared.map(([key, field]) => [key, convert(field, at(wanted)[key])]));
}

/**
 * A Pod without what webhooks commonly add to `wanted`: containers, volumes, mounts and variables. Its `nodeAccess`
 * stays, so an addition that reaches into the node still shows.
 */
function withoutInjected(live: Content, wanted: Content): Content {
  const [pod, wantedPod] = [at(live.pod), at(wanted.pod)];
  const container = (actual: unknown, expected: unknown): Fields => ({
    ...at(actual),
    image: isSameImage(at(actual).image, at(expected).image) ? at(expected).image : at(actual).image,
    env: onlyKeysOf(at(actual).env, at(expected).env),
    volumeMounts: onlyKeysOf(at(actual).volumeMounts, at(expected).volumeMounts),
  });
  return pruned({
    ...live,
    pod: {
      ...pod,
      containers: onlyKeysOf(pod.containers, wantedPod.containers, container),
      initContainers: onlyKeysOf(pod.initContainers, wantedPod.initContainers, container),
      volumes: onlyKeysOf(pod.volumes, wantedPod.volumes),
    },
  });
}

function withoutConstraints(live: Content, wanted: Content): Content {
  const unconstrained = (actual: unknown, expected: unknown): Fields => {
    const [context, asked] = [at(actual, "securityContext"), at(expected, "securityContext")];
    const filledIn = CONSTRAINED.filter((field) => asked[field] === undefined).map((field) => [field, undefined]);
    const capabilities = { ...at(context, "capabilities"), drop: at(asked, "capabilities").drop };
    return { ...at(actual), securityContext: { ...context, ...Object.fromEntries(filledIn), capabilities } };
  };
  const containers = (list: string): Fields => ({
    ...at(live.pod, list),
    ...onlyKeysOf(at(live.pod, list), at(wanted.pod, list), unconstrained),
  });
  const pod = unconstrained(live.pod, wanted.pod);
  return pruned({
    ...live,
    pod: { ...pod, containers: containers("containers"), initContainers: containers("initContainers") },
  });
}
