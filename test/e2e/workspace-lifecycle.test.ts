// On OpenTofu. On Terraform, every-construct.test.ts has the wipe and workspace-access.test.ts has the reaper.
import { TerraformOutput } from "cdktf";
import {
  Cluster,
  ClusterReset,
  OvhKubeProvider,
  UserWorkspace,
  WorkspaceBootstrapAccount,
  WorkspacePart,
  WorkspaceRoles,
} from "../../lib";
import { Emulator, kubernetesRequest, startEmulator } from "../../lib/emulator";
import { SITE_TEMPLATE, scratch } from "../workspace/support";
import { Deployment } from "../support/deployment";
import { testInFullRun } from "../support/full";
import { eventually } from "../support/eventually";

const { write } = scratch();
const NAMESPACE = "/api/v1/namespaces/user-jo";
const OBJECTS = [
  NAMESPACE,
  `${NAMESPACE}/configmaps/site`,
  `${NAMESPACE}/resourcequotas/quota`,
  `${NAMESPACE}/secrets/registry`,
  "/apis/rbac.authorization.k8s.io/v1/namespaces/user-jo/rolebindings/jo-ood-user",
  "/apis/rbac.authorization.k8s.io/v1/clusterroles/ood-user",
  "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings/ondemand-bootstrap",
];

let emulator: Emulator;
let deployment: Deployment;

beforeAll(async () => {
  emulator = await startEmulator({ workloads: false });
  deployment = await Deployment.create("tofu", emulator.env);
});

afterAll(async () => {
  await emulator?.stop();
  deployment?.remove();
});

async function asAdmin(method: string, url: string, body?: object) {
  return kubernetesRequest<any>(await emulator.kubeconfig(deployment.output("id")), method, url, body);
}

async function objectIds() {
  const replies = await Promise.all(OBJECTS.map((url) => asAdmin("GET", url)));
  expect(replies.map(({ status }) => status)).toEqual(OBJECTS.map(() => 200));
  expect((await kubernetesRequest(deployment.output("kubeconfig"), "GET", NAMESPACE)).status).toBe(200);
  const account = await asAdmin("GET", `${NAMESPACE}/serviceaccounts/default`);
  expect(account.body.imagePullSecrets).toEqual([{ name: "registry" }]);
  return replies.map(({ body }) => body.metadata.uid);
}

testInFullRun(
  "workspaces come with their cluster, and come back after a wipe or the reaper, in one apply each",
  async () => {
    const site = {
      namespacePrefix: "user-",
      allowCidr: "fd00::/64",
      imagePullSecret: { name: "registry", dockerConfigPath: write('{ "auths": {} }') },
      parts: [WorkspacePart.templates(write(SITE_TEMPLATE))],
      variables: { NOTE: "hello", PODS: "7" },
    };
    deployment.synth((stack) => {
      new OvhKubeProvider(stack, "ovh");
      const cluster = new Cluster(stack, "hpc", { name: "hpc", region: "GRA11", deletionProtection: false });
      new ClusterReset(stack, "wipe", { cluster });
      const connection = cluster.connect();
      new WorkspaceRoles(stack, "roles", { connection });
      const account = new WorkspaceBootstrapAccount(stack, "bootstrap", { connection, ...site });
      new UserWorkspace(stack, "jo", { connection, username: "jo", ...site });
      new TerraformOutput(stack, "id", { value: cluster.kubeId });
      new TerraformOutput(stack, "kubeconfig", { value: account.kubeconfig });
    });

    await deployment.apply();
    const before = await objectIds();

    await deployment.apply("-replace=ovhkube_reset.wipe");
    const after = await objectIds();
    expect(after.filter((id) => before.includes(id))).toEqual([]);
    expect(await deployment.plannedChanges()).toEqual([]);

    await asAdmin("DELETE", NAMESPACE);
    await eventually(async () => expect((await asAdmin("GET", NAMESPACE)).status).toBe(404));
    await deployment.apply();
    await objectIds();
  },
);
