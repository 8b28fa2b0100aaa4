import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { KubernetesProvider } from "@cdktf/provider-kubernetes/lib/provider";
import { App, TerraformHclModule, TerraformStack } from "cdktf";
import { Cluster, OvhKubeProvider } from "../../lib";
import { synthesize, warningsOf } from "../support/synthesis";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "modules-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

const NAMESPACE = 'resource "kubernetes_namespace_v1" "app" {}\r\n';
const modules = {
  namespace: `\ufeff${NAMESPACE}`,
  chart: `${NAMESPACE}resource "helm_release" "app" {}`,
  dns: `# ${NAMESPACE}/*\n${NAMESPACE}*/\nresource "ovh_domain_zone_record" "www" {}`,
  configured: `provider "kubernetes" {}\n${NAMESPACE}`,
  outer: 'module "inner" {\n  source = "../namespace"\n}',
  wrapper: 'module "inner" {\n  source = "example/chart/helm"\n}',
};
for (const [name, text] of Object.entries(modules)) {
  fs.mkdirSync(path.join(folder, name));
  fs.writeFileSync(path.join(folder, name, "main.tf"), text);
}
const relative = (name: string) => `./${path.relative(process.cwd(), path.join(folder, name))}`;

function warnings(source: string, providersOf: (connection, stack) => any = () => undefined) {
  const context = { cdktfRelativeModules: Object.keys(modules).map(relative) };
  const stack = new TerraformStack(new App({ context, outdir: path.join(folder, "out") }), "main");
  new OvhKubeProvider(stack, "ovh");
  const connection = new Cluster(stack, "prod", { region: "GRA11" }).connect();
  const module = new TerraformHclModule(stack, "module", { source, providers: providersOf(connection, stack) });
  synthesize(stack);
  return warningsOf(module);
}

const both = ({ kubernetes, helm }) => [kubernetes, helm];
const onlyKubernetes = ({ kubernetes }) => [kubernetes];

test.each<[string, string, any]>([
  ["was given both providers", relative("chart"), both],
  ["was given all that it uses", relative("namespace"), onlyKubernetes],
  ["has nothing in the cluster", relative("dns"), undefined],
  ["configures its own provider", relative("configured"), undefined],
  ["inherits the stack's own", relative("namespace"), (_, stack) => void new KubernetesProvider(stack, "own")],
  ["is remote, and was given a provider", "example/chart/helm", onlyKubernetes],
  ["is remote, and is said to need none", "example/zone/ovh", () => []],
])("a module that %s gets no warning", (_what, source, providersOf) => {
  expect(warnings(source, providersOf)).toEqual([]);
});

test.each<[string, string, any, string]>([
  ["was given nothing", relative("chart"), undefined, "uses kubernetes and helm, but"],
  ["lacks one provider", relative("chart"), onlyKubernetes, "uses helm, but"],
  ["has an absolute path", path.join(folder, "namespace"), undefined, "uses kubernetes, but"],
  ["calls one that needs a provider", relative("outer"), undefined, "uses kubernetes, but"],
  ["is remote", "example/chart/helm", undefined, "cannot see into this module"],
  ["calls a remote one", relative("wrapper"), undefined, "cannot see into this module"],
])("a module that %s gets a warning", (_what, source, providersOf, warning) => {
  expect(warnings(source, providersOf)).toEqual([expect.stringContaining(warning)]);
});
