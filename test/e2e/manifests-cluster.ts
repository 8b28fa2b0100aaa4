import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { Emulator, EmulatorOptions, kubernetesRequest, startEmulator } from "../../lib/emulator";
import { namespace } from "../connection/objects";
import { widget, WIDGET_CRD } from "../connection/widgets";
import { DrivenStack } from "../support/manifests-driver";

export const folder = fs.mkdtempSync(path.join(os.tmpdir(), "manifests-"));
export const file = path.join(folder, "kubeconfig");
let emulator: Emulator;
export let kubeconfig: string, stack: DrivenStack, here: string;
let namespaces = 0;

/** Gives nothing for an object that is gone or going. */
export async function call(method: string, at: string, body?: object) {
  const reply = await kubernetesRequest<any>(kubeconfig, method, at, body);
  if (reply.status === 404 && method !== "POST") return undefined;
  if (reply.status >= 300) throw new Error(reply.body.message);
  return reply.body.metadata.deletionTimestamp ? undefined : reply.body;
}

const ROOTS = { deployments: "/apis/apps/v1", jobs: "/apis/batch/v1", widgets: "/apis/example.com/v1" };
export const pathOf = (object: string) => `${ROOTS[object.split(/[/?]/)[0]] ?? "/api/v1"}/namespaces/${here}/${object}`;
export const get = (object: string) => call("GET", pathOf(object));
export const deploy = (objects: any[], props = {}) => stack.deploy({ app: { objects, ...props } });
export const plan = (objects: any[]) => stack.plan({ app: { objects } });
export const ownWidget = (spec: object) => ({ ...widget("w", spec), metadata: { name: "w" } });
export const crdOf = (kind: string) =>
  JSON.parse(JSON.stringify(WIDGET_CRD).replaceAll("widget", kind.toLowerCase()).replace("Widget", kind));
export async function newNamespace() {
  const name = `test-${++namespaces}`;
  await call("POST", "/api/v1/namespaces", namespace(name));
  return name;
}

/** Starts one cluster for the file, and gives each test a namespace, `here`, and a new `stack`. */
export function useCluster(options: EmulatorOptions) {
  beforeAll(async () => {
    emulator = await startEmulator(options);
    ({ kubeconfig } = await emulator.createCluster());
    fs.writeFileSync(file, kubeconfig);
    await new DrivenStack(file).deploy({ crds: { objects: [WIDGET_CRD] } });
  });
  beforeEach(async () => {
    here = await newNamespace();
    stack = new DrivenStack(file, { namespace: here, wait: false });
  });
  afterAll(async () => {
    await emulator?.stop();
    fs.rmSync(folder, { recursive: true });
  });
}
