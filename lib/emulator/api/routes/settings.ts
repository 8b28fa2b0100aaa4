import type { Cluster } from "../../cloud/cluster";
import { defaultNetworkConfiguration } from "../../cloud/cluster-settings";
import { customize, describeCustomization } from "../../cloud/customization";
import { demand, found } from "../../cloud/refusal";
import * as schemas from "../../cloud/schemas";
import type { RouteContext, Routes } from "../route";

type Change = (cluster: Cluster, context: RouteContext) => unknown;

/** A change that is recorded at once, and then redeploys the cluster if `redeploys` says so. */
function redeploying(change: Change, redeploys = (_: RouteContext): boolean => true): Routes[string] {
  return (context) => {
    const cluster = context.cluster();
    cluster.requireIdle();
    const reply = change(cluster, context);
    const steps = { status: context.behaviour.changeStatus, finish: () => cluster.serve() };
    if (redeploys(context)) context.start(cluster, steps);
    return reply;
  };
}

function restricting(change: Change): Routes[string] {
  return redeploying(change, ({ behaviour }) => behaviour.ipRestrictionChange === "redeploys");
}

function canonicalRange(range: string, { behaviour }: RouteContext): string {
  return range.includes("/") || behaviour.bareAddress === "kept" ? range : `${range}/32`;
}

function setRanges(cluster: Cluster, kept: string[], context: RouteContext): string[] {
  const { ips = [] } = schemas.parseBody(schemas.ipRestrictions, context.body);
  cluster.ipRestrictions = [...new Set([...kept, ...ips.map((range) => canonicalRange(range, context))])];
  return cluster.ipRestrictions;
}

function withOidcDefaults(oidc: schemas.Oidc): schemas.Oidc {
  const unset = { caContent: null, groupsClaim: null, groupsPrefix: null, requiredClaim: null };
  const signingAlgorithms = oidc.signingAlgorithms?.length ? oidc.signingAlgorithms : (["RS256"] as const);
  return { ...unset, usernameClaim: null, usernamePrefix: null, ...oidc, signingAlgorithms: [...signingAlgorithms] };
}

function existingOidc(cluster: Cluster): schemas.Oidc {
  return found(cluster.oidc, `The OpenID Connect configuration of cluster ${cluster.id}`);
}

export const settingRoutes: Routes = {
  "GET /kube/{kubeId}/customization": ({ cluster, behaviour }) =>
    describeCustomization(cluster().settings.customization, behaviour),
  "PUT /kube/{kubeId}/customization": redeploying(({ settings }, { behaviour, body }) => {
    const kept = behaviour.customizationUpdate === "merges" ? settings.customization : {};
    settings.customization = customize(kept, schemas.parseBody(schemas.customization, body));
    return { message: "The customization is being applied" };
  }),

  "GET /kube/{kubeId}/privateNetworkConfiguration": ({ cluster }) =>
    cluster().settings.privateNetworkConfiguration ?? defaultNetworkConfiguration,
  "PUT /kube/{kubeId}/privateNetworkConfiguration": redeploying(({ settings }, { body }) => {
    const configuration = schemas.parseBody(schemas.privateNetworkConfiguration, body);
    demand(settings.privateNetworkId, "The cluster has no private network");
    const hasUserGateway = Boolean(settings.privateNetworkConfiguration?.useUserGateway);
    demand(Boolean(configuration.useUserGateway) === hasUserGateway, "[useUserGateway] It cannot change");
    settings.privateNetworkConfiguration = { ...defaultNetworkConfiguration, ...configuration };
    return { message: "The private network configuration is being applied" };
  }),
  "PUT /kube/{kubeId}/updateLoadBalancersSubnetId": redeploying(({ region, plan, settings }, { project, body }) => {
    const { loadBalancersSubnetId = null } = schemas.parseBody(schemas.loadBalancersSubnet, body);
    demand(settings.nodesSubnetId, "[loadBalancersSubnetId] It needs privateNetworkId and nodesSubnetId");
    project.networks.checkCluster(region, plan, { ...settings, loadBalancersSubnetId });
    settings.loadBalancersSubnetId = loadBalancersSubnetId;
  }),

  "GET /kube/{kubeId}/openIdConnect": ({ cluster, behaviour }) => {
    if (cluster().oidc || behaviour.missingOidc === "notFound") return existingOidc(cluster());
    return behaviour.missingOidc === "null" ? null : { clientId: "", issuerUrl: "" };
  },
  "POST /kube/{kubeId}/openIdConnect": redeploying((cluster, { body }) => {
    demand(!cluster.oidc, "The cluster already has an OpenID Connect configuration");
    cluster.oidc = withOidcDefaults(schemas.parseBody(schemas.oidcCreation, body));
    return cluster.oidc;
  }),
  "PUT /kube/{kubeId}/openIdConnect": redeploying((cluster, { behaviour, body }) => {
    const current = existingOidc(cluster);
    const kept =
      behaviour.oidcUpdate === "merges" ? current : { clientId: current.clientId, issuerUrl: current.issuerUrl };
    cluster.oidc = withOidcDefaults({ ...kept, ...schemas.parseBody(schemas.oidcUpdate, body) });
  }),
  "DELETE /kube/{kubeId}/openIdConnect": redeploying((cluster) => {
    existingOidc(cluster);
    cluster.oidc = undefined;
  }),

  "GET /kube/{kubeId}/ipRestrictions": ({ cluster }) => cluster().ipRestrictions,
  "POST /kube/{kubeId}/ipRestrictions": restricting((cluster, context) =>
    setRanges(cluster, cluster.ipRestrictions, context),
  ),
  "PUT /kube/{kubeId}/ipRestrictions": restricting((cluster, context) => setRanges(cluster, [], context)),
  "DELETE /kube/{kubeId}/ipRestrictions/{ip}": restricting((cluster, context) => {
    const range = canonicalRange(context.parameters.ip, context);
    const existing = found(
      cluster.ipRestrictions.find((candidate) => candidate === range),
      `IP restriction ${range}`,
    );
    cluster.ipRestrictions = cluster.ipRestrictions.filter((candidate) => candidate !== existing);
  }),
};
