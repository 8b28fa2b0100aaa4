import { TerraformMetaArguments, TerraformResource } from "cdktf";
import { Construct } from "constructs";
import { constructError } from "../../core/errors";
import { literal } from "../../core/literal";
import { isMapping } from "../../rules/mapping";
import { snakeCase } from "../../rules/text";
import { KubernetesObject, ObjectMetadata, RBAC_VERSION } from "../definition/objects";

type Fields = Record<string, unknown>;

/** The kinds whose Terraform schema follows the manifest closely enough to be derived from it. */
const RESOURCE_TYPES = new Map([
  ["v1 Namespace", "kubernetes_namespace_v1"],
  ["v1 ConfigMap", "kubernetes_config_map_v1"],
  ["v1 Secret", "kubernetes_secret_v1"],
  ["v1 ServiceAccount", "kubernetes_service_account_v1"],
  ["networking.k8s.io/v1 NetworkPolicy", "kubernetes_network_policy_v1"],
  [`${RBAC_VERSION} Role`, "kubernetes_role_v1"],
  [`${RBAC_VERSION} RoleBinding`, "kubernetes_role_binding_v1"],
  [`${RBAC_VERSION} ClusterRole`, "kubernetes_cluster_role_v1"],
  [`${RBAC_VERSION} ClusterRoleBinding`, "kubernetes_cluster_role_binding_v1"],
]);

/** Fields whose keys are the user's own. Every other mapping is a block. */
const MAPS = new Set(["labels", "annotations", "matchLabels", "data", "binaryData"]);
const RENAMED = new Map([
  ["rules", "rule"],
  ["subjects", "subject"],
  ["secrets", "secret"],
  ["imagePullSecrets", "image_pull_secret"],
  ["nonResourceURLs", "non_resource_urls"],
]);

export function isTyped({ apiVersion, kind }: KubernetesObject): boolean {
  return RESOURCE_TYPES.has(`${apiVersion} ${kind}`);
}

function resourceType({ apiVersion, kind, metadata }: KubernetesObject): string {
  // Kubernetes makes this account itself, so it is adopted.
  if (kind === "ServiceAccount" && metadata.name === "default") return "kubernetes_default_service_account_v1";
  return RESOURCE_TYPES.get(`${apiVersion} ${kind}`) as string;
}

/**
 * A manifest as the provider's typed resource, which unlike `kubernetes_manifest` plans without a cluster.
 * cdktf's own classes would silently drop a field that they do not know; this way Terraform refuses it at plan.
 */
export class TypedObject extends TerraformResource {
  /** Named as in cdktf's own classes, so that other constructs can tell which object this is. */
  public readonly metadataInput: ObjectMetadata;

  constructor(
    scope: Construct,
    id: string,
    private readonly object: KubernetesObject,
    config: TerraformMetaArguments,
  ) {
    super(scope, id, { ...config, terraformResourceType: resourceType(object) });
    this.metadataInput = object.metadata;
  }

  protected override synthesizeAttributes(): Fields {
    const { apiVersion: _, kind, status: _status, ...fields } = this.object;
    return literal(block(inProviderTerms(kind, fields)));
  }

  protected override synthesizeHclAttributes(): never {
    throw constructError(this, "workspaces cannot be written as HCL. Synthesize without --hcl.");
  }
}

/** Spells out the API server's defaults where the provider has none, or other ones. */
function inProviderTerms(kind: string, fields: Fields): Fields {
  const { spec, subjects, data, stringData, ...rest } = fields;
  if (kind === "Secret") return { ...rest, data: stringData, binaryData: data };
  if (kind === "NetworkPolicy" && isMapping(spec)) {
    const hasEgress = Array.isArray(spec.egress) && spec.egress.length > 0;
    const policyTypes = spec.policyTypes ?? (hasEgress ? ["Ingress", "Egress"] : ["Ingress"]);
    return { ...fields, spec: { ...spec, podSelector: spec.podSelector ?? {}, policyTypes } };
  }
  if (Array.isArray(subjects)) {
    const { namespace = "" } = fields.metadata as Fields;
    const withNamespace = (subject: Fields): Fields => ({
      namespace: subject.kind === "ServiceAccount" ? namespace : "",
      ...subject,
    });
    return { ...fields, subjects: subjects.map(withNamespace) };
  }
  return fields;
}

function block(fields: Fields): Fields {
  const entries = Object.entries(fields).filter(([, value]) => value !== null && value !== undefined);
  return Object.fromEntries(entries.map(([name, value]) => [terraformName(name), attribute(name, value)]));
}

function attribute(name: string, value: unknown): unknown {
  if (MAPS.has(name)) return value;
  // In a list, since cdktf drops an empty object, and an empty selector means "everything".
  if (isMapping(value)) return [block(value)];
  return Array.isArray(value) ? value.map((item) => (isMapping(item) ? block(item) : item)) : value;
}

function terraformName(name: string): string {
  return RENAMED.get(name) ?? snakeCase(name);
}
