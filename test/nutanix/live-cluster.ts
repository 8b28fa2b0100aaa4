import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { Construct } from "constructs";
import { parse } from "yaml";
import { ClusterConnection } from "../../lib/connection/connection";
import { Emulator, findProgram, kubernetesRequest } from "../../lib/emulator";
import { eventually } from "../support/eventually";
import { referencePath } from "../support/reference";

const definitions = {
  clusterresourcesets: ["addons.cluster.x-k8s.io", "v1beta2", "ClusterResourceSet", "Namespaced"],
  credentialsrequests: ["cloudcredential.openshift.io", "v1", "CredentialsRequest", "Namespaced"],
  cloudcredentials: ["operator.openshift.io", "v1", "CloudCredential", "Cluster"],
};

/** The real CRD where the reference files are at hand, and otherwise one without a schema. */
export function customResourceDefinition(plural: keyof typeof definitions) {
  if (process.env.KUBECREDS_REFERENCE_DIR) {
    return parse(fs.readFileSync(referencePath("formats/data/crds", `${plural}.yaml`), "utf8"));
  }
  const [group, version, kind, scope] = definitions[plural];
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope, names: { plural, kind }, versions: [{ name: version, served: true, storage: true, schema }] },
  };
}

/** A real API server, as its administrator sees it. */
export class LiveCluster {
  static async create(emulator: Emulator, folder: string) {
    return this.open((await emulator.createCluster()).kubeconfig, folder);
  }

  static async open(kubeconfig: string, folder: string) {
    const cluster = new LiveCluster(kubeconfig, path.join(folder, "kubeconfig"), await findProgram("kubectl"));
    fs.writeFileSync(cluster.file, kubeconfig);
    return cluster;
  }

  private constructor(
    readonly kubeconfig: string,
    readonly file: string,
    private readonly program: string,
  ) {}

  connect(scope: Construct, id: string) {
    return ClusterConnection.fromKubeconfig(scope, id, { path: this.file });
  }

  request(method: string, url: string, body?: unknown) {
    return kubernetesRequest<any>(this.kubeconfig, method, url, body);
  }

  async get(url: string) {
    const { status, body } = await this.request("GET", url);
    if (status !== 200 && status !== 404) throw new Error(`GET ${url}: ${JSON.stringify(body)}`);
    return status === 200 ? body : undefined;
  }

  async create(url: string, object: unknown) {
    const { status, body } = await this.request("POST", url, object);
    if (status !== 201) throw new Error(`POST ${url}: ${JSON.stringify(body)}`);
  }

  async names(url: string): Promise<string[]> {
    return (await this.get(url)).items.map(({ metadata }) => metadata.name);
  }

  secret(namespace: string, name: string) {
    return this.get(`/api/v1/namespaces/${namespace}/secrets/${name}`);
  }

  /** A Secret's entries, decoded once. */
  async secretText(namespace: string, name: string) {
    const { data } = await this.secret(namespace, name);
    return Object.fromEntries(Object.keys(data).map((key) => [key, Buffer.from(data[key], "base64").toString()]));
  }

  apply(manifests: string) {
    const env = { HOME: path.dirname(this.file) };
    execFileSync(this.program, ["--kubeconfig", this.file, "apply", "--server-side", "-f-"], { input: manifests, env });
  }

  async addNamespaces(...names: string[]) {
    for (const name of names) await this.create("/api/v1/namespaces", { metadata: { name } });
  }

  async addDefinition(plural: keyof typeof definitions) {
    await this.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", customResourceDefinition(plural));
    const [group, version] = definitions[plural];
    await eventually(async () => expect(await this.get(`/apis/${group}/${version}/${plural}`)).toBeDefined());
  }

  /** Has the API server refuse to write any Secret in `namespace`, until the returned function is called. */
  async freezeSecrets(namespace: string, message: string) {
    const base = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolic";
    const metadata = { name: "frozen" };
    const rule = { apiGroups: [""], apiVersions: ["v1"], resources: ["secrets"], operations: ["CREATE", "UPDATE"] };
    const validations = [{ expression: `request.namespace != "${namespace}"`, message }];
    await this.create(`${base}ies`, { metadata, spec: { matchConstraints: { resourceRules: [rule] }, validations } });
    await this.create(`${base}ybindings`, { metadata, spec: { policyName: "frozen", validationActions: ["Deny"] } });
    const writable = async () =>
      (await this.request("POST", `/api/v1/namespaces/${namespace}/secrets?dryRun=All`, { metadata })).status === 201;
    await eventually(async () => expect(await writable()).toBe(false));
    return async () => {
      await this.request("DELETE", `${base}ybindings/frozen`);
      await this.request("DELETE", `${base}ies/frozen`);
      await eventually(async () => expect(await writable()).toBe(true));
    };
  }
}
