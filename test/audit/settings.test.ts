import { readSettings } from "../../lib/operations/audit/settings";
import { auditOf } from "./cluster";

const DAY_MS = 86_400_000;
const OIDC = { issuerUrl: "https://sso.test", clientId: "kube" };
const oidc = { type: "ovhkube_oidc", issuer_url: OIDC.issuerUrl, client_id: "kube", oidc_groups_claim: null };
const restrictions = { type: "ovhkube_ip_restrictions", ips: ["192.0.2.1"] };

const v2 = (cidr: string) => ({
  type: "ovh_cloud_managed_kubernetes",
  id: "id",
  kube_id: undefined,
  authentication: { type: "OIDC", oidc: { issuer_url: OIDC.issuerUrl, client_id: "kube", groups_claim: null } },
  api_server: { access: { authorized_ips: { rules: [{ cidr }] } } },
});

async function auditSettings(live: { oidc?: object; ips?: string[] }, resources: any[]) {
  const api: any = {
    kubeId: "id",
    get: async () => ({ createdAt: new Date(0).toISOString() }),
    getOidc: async () => live.oidc,
    getIpRestrictions: async () => live.ips ?? [],
    now: async () => 100 * DAY_MS,
  };
  // The age counts from the cluster's creation, which is later.
  const admin: any = { caIssuedAt: new Date(-DAY_MS), caFingerprint: "new" };
  const instances: any[] = resources.map(({ type, ...attributes }) => ({
    stack: "main",
    address: `${type}.x`,
    mode: "managed",
    type,
    attributes: { kube_id: "id", ...attributes },
  }));
  const { objects, declared, describe } = await readSettings(api, admin, instances);
  const { findings, verdicts } = auditOf(objects, [], {
    declared,
    commandContext: { ovh: { serviceName: "p", kubeId: "id" } },
  });
  return { findings, settings: describe(verdicts) };
}

const DEPLOY = "npx cdktf deploy main";
const DELETE = "ovhcloud cloud managed-kubernetes oidc delete id --cloud-project p";

test.each<[string, object, object[], (string | undefined)[]]>([
  ["nothing at all", {}, [], []],
  [
    "OVH's spelling",
    { oidc: { ...OIDC, signingAlgorithms: ["RS256"], groupsClaim: [] }, ips: ["192.0.2.1/32"] },
    [oidc, restrictions],
    [],
  ],
  ["what OVH's own provider declares", { oidc: OIDC }, [{ ...oidc, type: "ovh_cloud_project_kube_oidc" }], []],
  ["what it declares for API v2", { oidc: OIDC, ips: ["192.0.2.0/24"] }, [v2("192.0.2.0/24")], []],
  ["API v2's spelling of no restriction", { oidc: OIDC }, [v2("0.0.0.0/0")], []],
  ["restrictions of API v2 that were lifted", { oidc: OIDC }, [v2("192.0.2.0/24")], [DEPLOY]],
  ["an issuer that nobody declared", { oidc: OIDC }, [], [DELETE]],
  ["an issuer that is another cluster's", { oidc: OIDC }, [{ ...oidc, kube_id: "other" }], [DELETE]],
  ["the same issuer under another CA", { oidc: { ...OIDC, caContent: "x" } }, [oidc], [DEPLOY]],
  ["one more address", { ips: ["192.0.2.1", "192.0.2.2"] }, [restrictions], [DEPLOY]],
  ["undeclared restrictions, which no command should lift", { ips: ["192.0.2.1"] }, [], [undefined]],
])("%s", async (_, live, resources, commands) => {
  expect((await auditSettings(live, resources)).findings.map(({ command }) => command)).toEqual(commands);
});

test("the CA is held against rotateAfter, and against each stack's", async () => {
  const rotation = { type: "ovhkube_kubeconfig_reset", rotate_after: "90d" };
  const { settings } = await auditSettings({}, [rotation, { type: "ovhkube_connection", ca_fingerprint: "old" }]);
  expect(settings[2]).toMatchObject({
    value: expect.stringMatching(/^100 days old/),
    verdict:
      "NOT as declared: older than 90d; stack main last saw an earlier CA, so deploy it if it gives out tokens or kubeconfigs",
  });
});
