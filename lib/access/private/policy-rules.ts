import { Token } from "cdktf";
import { IConstruct } from "constructs";
import { constructError } from "../../core/errors";

export interface PolicyRule {
  readonly verbs: string[];
  readonly apiGroups?: string[];
  readonly resources?: string[];
  readonly resourceNames?: string[];
  readonly nonResourceUrls?: string[];
}

const VERBS = words(
  "get list watch create update patch delete deletecollection impersonate bind escalate use approve sign attest *",
);
/** Those of constrained impersonation, from Kubernetes 1.36. */
const IMPERSONATION_VERB =
  /^impersonate(:(user-info|serviceaccount|(arbitrary|associated)-node)|-on:(user-info|serviceaccount|(arbitrary|associated)-node):[a-z]+)$/;
const URL_VERBS = words("get head post put patch delete options *");

/** Kubernetes' own resources by API group: those that live in a namespace, then those that do not. */
const BUILT_IN: Record<string, [namespaced: string, clusterScoped?: string]> = {
  // A Role can grant its own namespace, so `namespaces` counts as namespaced.
  "": [
    "bindings configmaps endpoints events limitranges namespaces persistentvolumeclaims pods podtemplates " +
      "replicationcontrollers resourcequotas secrets serviceaccounts services",
    "componentstatuses groups nodes persistentvolumes users",
  ],
  "admissionregistration.k8s.io": [
    "",
    "mutatingwebhookconfigurations validatingadmissionpolicies validatingadmissionpolicybindings " +
      "validatingwebhookconfigurations",
  ],
  "apiextensions.k8s.io": ["", "customresourcedefinitions"],
  "apiregistration.k8s.io": ["", "apiservices"],
  apps: ["controllerrevisions daemonsets deployments replicasets statefulsets"],
  "authentication.k8s.io": ["", "tokenreviews"],
  "authorization.k8s.io": ["localsubjectaccessreviews", "subjectaccessreviews"],
  autoscaling: ["horizontalpodautoscalers"],
  batch: ["cronjobs jobs"],
  "certificates.k8s.io": ["", "certificatesigningrequests signers"],
  "coordination.k8s.io": ["leases"],
  "discovery.k8s.io": ["endpointslices"],
  "networking.k8s.io": ["ingresses networkpolicies", "ingressclasses"],
  "node.k8s.io": ["", "runtimeclasses"],
  policy: ["poddisruptionbudgets"],
  // A Role can grant `bind` on a ClusterRole, so `clusterroles` counts as namespaced.
  "rbac.authorization.k8s.io": ["clusterroles rolebindings roles", "clusterrolebindings"],
  "scheduling.k8s.io": ["", "priorityclasses"],
  "storage.k8s.io": ["csistoragecapacities", "csidrivers csinodes storageclasses volumeattachments"],
};

const RESOURCE = /^(?<plural>\*|[a-z0-9-]+)(?:\.(?<group>[a-z0-9-]+(?:\.[a-z0-9-]+)*))?(?<subresource>\/[a-z0-9-]+)?$/;

export interface AllowRequest {
  readonly verbs: string[];
  readonly resources: string[];
  readonly names?: string[];
  readonly clusterWide: boolean;
}

/** The RBAC rules for one call of `allow`. The API server accepts any rule, so those that would grant nothing are refused here. */
export function policyRules(scope: IConstruct, request: AllowRequest): PolicyRule[] {
  const { verbs, resources, names } = request;
  if (verbs.length === 0 || resources.length === 0) {
    throw constructError(scope, "a rule needs at least one verb and one resource.");
  }
  if (names?.length === 0) {
    throw constructError(scope, "names is empty, which Kubernetes reads as every object. List some, or leave it out.");
  }
  const urls = resources.filter((resource) => resource.startsWith("/"));
  const byGroup = new Map<string, string[]>();
  for (const resource of resources.filter((candidate) => !urls.includes(candidate))) {
    const { group, name } = parseResource(scope, resource, request.clusterWide);
    byGroup.set(group, [...(byGroup.get(group) ?? []), name]);
  }
  const rules: PolicyRule[] = [...byGroup].map(([group, members]) => ({
    verbs: checkVerbs(scope, verbs, VERBS),
    apiGroups: [group],
    resources: members,
    resourceNames: names,
  }));
  if (urls.length === 0) return rules;
  if (!request.clusterWide) throw needsClusterWide(scope, urls[0]);
  // Reading a path is always a `get`.
  const urlVerbs = new Set(verbs.map((verb) => (verb === "list" || verb === "watch" ? "get" : verb)));
  return [
    ...rules,
    {
      verbs: checkVerbs(scope, [...urlVerbs], URL_VERBS),
      nonResourceUrls: urls.map((url) => (url === "/*" ? "*" : url)),
    },
  ];
}

export function isBuiltInAndNamespaced(group: string | undefined, plural: string): boolean {
  return group !== undefined && Object.hasOwn(BUILT_IN, group) && words(BUILT_IN[group][0]).includes(plural);
}

function parseResource(scope: IConstruct, resource: string, clusterWide: boolean): { group: string; name: string } {
  const { plural, group: statedGroup, subresource = "" } = RESOURCE.exec(resource)?.groups ?? {};
  const builtInGroup = Object.keys(BUILT_IN).find((group) => words(BUILT_IN[group].join(" ")).includes(plural));
  const group = statedGroup ?? (plural === "*" ? "*" : builtInGroup);
  if (group === undefined || /^v\d+((alpha|beta)\d+)?(\.|$)/.test(group)) {
    throw constructError(
      scope,
      `unknown resource ${Token.isUnresolved(resource) ? "(a token)" : JSON.stringify(resource)}. Use the lower-case ` +
        'plural, as in "pods" or "pods/log", and add the API group of a custom one, as in "certificates.cert-manager.io".',
    );
  }
  if (!clusterWide && words(BUILT_IN[group]?.[1] ?? "").includes(plural)) throw needsClusterWide(scope, resource);
  return { group, name: plural + subresource };
}

function checkVerbs(scope: IConstruct, verbs: string[], known: string[]): string[] {
  const isImpersonation = (verb: string): boolean => known === VERBS && IMPERSONATION_VERB.test(verb);
  const unknown = verbs.find((verb) => !known.includes(verb) && !isImpersonation(verb));
  if (unknown === undefined) return verbs;
  throw constructError(scope, `unknown verb ${JSON.stringify(unknown)}. Use any of: ${known.join(", ")}.`);
}

function needsClusterWide(scope: IConstruct, resource: string): Error {
  return constructError(scope, `"${resource}" is in no namespace, so granting it takes \`clusterWide: true\`.`);
}

function words(text: string): string[] {
  return text.split(" ").filter(Boolean);
}
