import { OpenIdConnect } from "../../ovh/model";
import { each, matching, notBlank } from "../../rules/checks";
import { issuerUrlProblem, requiredClaimsProblem, signingAlgorithmProblem } from "../../rules/cluster";
import { createOidc } from "../../ovh/operations/access";
import { whenFree } from "../../ovh/operations/sending";
import { list, optional, required, string } from "../../plugin/schema";
import { fromApi, toApi } from "./shared/api-names";
import { ClusterSetting, settingResource } from "./shared/cluster-setting";

const DEFAULT_ALGORITHM = "RS256";

const attributes = {
  client_id: required(string, "The audience that tokens must have.", { check: notBlank }),
  issuer_url: required(string, "The issuer's `https://` URL.", { check: issuerUrlProblem }),
  oidc_username_claim: optional(string, "The claim that names the user. Default: `sub`.", { blankMeans: "sub" }),
  oidc_username_prefix: optional(string, "Put before user names."),
  oidc_groups_claim: optional(list(string), "The claims that list the user's groups.", { check: each(notBlank) }),
  oidc_groups_prefix: optional(string, "Put before group names."),
  oidc_required_claim: optional(list(string), "Claims that tokens must have, as `key=value`.", {
    check: requiredClaimsProblem,
  }),
  oidc_signing_algs: optional(list(string), `The accepted algorithms. Default: \`${DEFAULT_ALGORITHM}\`.`, {
    check: each(signingAlgorithmProblem),
    blankMeans: [DEFAULT_ALGORITHM],
  }),
  oidc_ca_content: optional(string, "The issuer's CA, as base64 of PEM. Default: the public CAs.", {
    check: matching(/^[A-Za-z\d+/=\s]*$/, "give base64 of PEM"),
  }),
};

// An update leaves out nothing, since OVH might keep the old value of an omitted field.
const unset = {
  ...{ usernameClaim: "", usernamePrefix: "", groupsPrefix: "", caContent: "" },
  ...{ groupsClaim: [], requiredClaim: [], signingAlgorithms: [] },
};

export const oidcSetting: ClusterSetting<typeof attributes> = {
  description: "The OpenID Connect issuer whose tokens the cluster's API server accepts.",
  officialType: "ovh_cloud_project_kube_oidc",
  attributes,

  async get({ api }) {
    const oidc = await api.getOidc();
    return oidc && fromApi(attributes, oidc);
  },

  async put(cluster, wanted, deadline) {
    const { api } = cluster;
    const body = toApi<OpenIdConnect>(attributes, wanted);
    await cluster.redeploy(deadline, async () =>
      (await api.getOidc())
        ? whenFree(deadline, cluster, () => api.updateOidc({ ...unset, ...body }))
        : createOidc(cluster, body, deadline),
    );
  },

  clear: (cluster, deadline) =>
    cluster.redeploy(deadline, () =>
      whenFree(deadline, cluster, () => cluster.unlessGone(() => cluster.api.deleteOidc())),
    ),
};

export const oidc = settingResource(oidcSetting);
