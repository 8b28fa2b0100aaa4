import { declaredBy } from "../../audit/declared";
import { IP_RESTRICTIONS, OIDC, SETTING_NAME } from "../../audit/kinds";
import type { Expectation, Fields, KubeObject, Verdict } from "../../audit/model";
import { at, listOf } from "../../audit/fields";
import type { Setting } from "../../audit/report";
import { word } from "../../audit/text";
import type { ClusterApi } from "../../ovh/cluster";
import type { AdminKubeconfig } from "../../ovh/kubeconfig";
import type { OpenIdConnect } from "../../ovh/model";
import { durationMs } from "../../rules/duration";
import { caAgeMs } from "../../rules/schedule";
import type { Instance } from "../project/state";

const DAY_MS = 86_400_000;
const V2_CLUSTER = "ovh_cloud_managed_kubernetes";

/** Under the names that both this provider and OVH's own give them in state. */
const OIDC_ATTRIBUTES: Record<keyof OpenIdConnect, string> = {
  issuerUrl: "issuer_url",
  clientId: "client_id",
  usernameClaim: "oidc_username_claim",
  usernamePrefix: "oidc_username_prefix",
  groupsClaim: "oidc_groups_claim",
  groupsPrefix: "oidc_groups_prefix",
  requiredClaim: "oidc_required_claim",
  signingAlgorithms: "oidc_signing_algs",
  caContent: "oidc_ca_content",
};

export interface StackResource extends Instance {
  readonly stack: string;
}

/** What OVH holds for a cluster that bears on who gets in. */
export interface OvhSettings {
  readonly objects: KubeObject[];
  readonly declared: Expectation[];
  describe(verdicts: Verdict[]): Setting[];
}

function oidcObject(valueOf: (field: keyof OpenIdConnect) => unknown): KubeObject {
  const fields = Object.keys(OIDC_ATTRIBUTES) as (keyof OpenIdConnect)[];
  const spec: Fields = Object.fromEntries(fields.map((field) => [field, valueOf(field)]));
  // OVH may or may not spell out its defaults.
  if (String(spec.signingAlgorithms) === "RS256") delete spec.signingAlgorithms;
  if (spec.usernameClaim === "sub") delete spec.usernameClaim;
  for (const [field, value] of Object.entries(spec)) if (Array.isArray(value)) spec[field] = value.filter(Boolean);
  return { kind: OIDC, metadata: { name: SETTING_NAME }, spec };
}

function restrictionsObject(ips: string[]): KubeObject {
  const spec = { ips: [...new Set(ips.map((ip) => (ip.includes("/") ? ip : `${ip}/32`)))].sort() };
  return { kind: IP_RESTRICTIONS, metadata: { name: SETTING_NAME }, spec };
}

function declaredIn({ type, attributes }: Instance, liveIps: string[]): KubeObject[] {
  if (/^(ovhkube|ovh_cloud_project_kube)_oidc$/.test(type))
    return [oidcObject((field) => attributes[OIDC_ATTRIBUTES[field]])];
  if (/^(ovhkube_ip_|ovh_cloud_project_kube_ip)restrictions$/.test(type)) {
    return [restrictionsObject((attributes.ips ?? []) as string[])];
  }
  return type === V2_CLUSTER ? declaredInline(attributes, liveIps) : [];
}

/** The cluster resource of OVH's provider for API v2 holds both settings itself. */
function declaredInline({ authentication, api_server: apiServer }: Fields, liveIps: string[]): KubeObject[] {
  const oidc = at(authentication, "oidc");
  const ranges = listOf(at(apiServer, "access", "authorized_ips").rules).map(({ cidr }) => String(cidr));
  // That API spells "no restriction" as this one range.
  const isOpenAsDeclared = ranges.join() === "0.0.0.0/0" && liveIps.length === 0;
  return [
    oidcObject((field) => oidc[OIDC_ATTRIBUTES[field].replace(/^oidc_/, "")]),
    restrictionsObject(isOpenAsDeclared ? [] : ranges),
  ];
}

export async function readSettings(
  api: ClusterApi,
  admin: AdminKubeconfig,
  all: StackResource[],
): Promise<OvhSettings> {
  const [oidc, ips, cluster, now] = await Promise.all([api.getOidc(), api.getIpRestrictions(), api.get(), api.now()]);
  const clusterOf = ({ type, attributes }: Instance): unknown => attributes[type === V2_CLUSTER ? "id" : "kube_id"];
  const resources = all.filter((resource) => resource.mode === "managed" && clusterOf(resource) === api.kubeId);
  return {
    objects: [oidcObject((field) => oidc?.[field]), restrictionsObject(ips)],
    declared: resources.flatMap((resource) => declaredBy(resource.stack, resource.address, declaredIn(resource, ips))),
    describe: (verdicts) => [
      {
        name: "OIDC issuer",
        value: oidc ? `${word(oidc.issuerUrl)}, for the client ${word(oidc.clientId)}` : "none",
        verdict: verdictOn(OIDC, verdicts),
      },
      {
        name: "IP restrictions",
        value: ips.map(word).join(", ") || "none, so any address can reach the API server",
        verdict: verdictOn(IP_RESTRICTIONS, verdicts),
      },
      authority(admin, caAgeMs(admin, cluster, now), resources),
    ],
  };
}

function verdictOn(kind: string, verdicts: Verdict[]): string {
  const status = verdicts.find((verdict) => verdict.kind === kind)?.status ?? "declared";
  return {
    declared: "as declared",
    default: "as declared",
    accepted: "accepted in the baseline",
    unexplained: "NOT as declared",
  }[status];
}

function authority({ caIssuedAt, caFingerprint }: AdminKubeconfig, ageMs: number, resources: StackResource[]): Setting {
  const limits = resources.flatMap(({ attributes }) => (attributes.rotate_after as string | null) ?? []);
  const [limit] = limits.sort((a, b) => durationMs(a) - durationMs(b));
  const behind = resources
    .filter(({ type, attributes }) => type === "ovhkube_connection" && attributes.ca_fingerprint !== caFingerprint)
    .map(({ stack }) => `; stack ${stack} last saw an earlier CA, so deploy it if it gives out tokens or kubeconfigs`);
  const isOverdue = limit !== undefined && ageMs > durationMs(limit);
  const age = limit
    ? `${isOverdue ? "NOT as declared: older than" : "as declared: within"} ${limit}`
    : "no rotateAfter is declared";
  return {
    name: "CA",
    value: `${Math.floor(ageMs / DAY_MS)} days old, issued ${caIssuedAt.toISOString()}, SHA-256 ${caFingerprint}`,
    verdict: age + [...new Set(behind)].join(""),
  };
}
