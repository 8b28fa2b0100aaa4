import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { findProgram } from "../../lib/emulator";
import { account, configMap, deployment, secret, service } from "../connection/objects";
import { widget } from "../connection/widgets";
import { Constructs, DrivenStack } from "../support/manifests-driver";

const PORTS = [
  { name: "tcp", port: 443, protocol: "TCP", targetPort: 8443 },
  { name: "udp", port: 443, protocol: "UDP", targetPort: 8443 },
  { name: "http", port: 80 },
];

/** The items whose bit is set in `variant`, which is from 1 to 7. */
const some = <T>(items: T[], variant: number) => items.filter((_, bit) => variant & (1 << bit));
const fields = (variant: number) =>
  Object.fromEntries(some(["a", "b", "c"], variant).map((key) => [key, `${variant}`]));

interface ModelObject {
  readonly collection: string;
  make(variant: number): any;
  /** A merge patch of a field that this variant sets. */
  handEdit(variant: number): object;
}

const editOf = (variant: number, value: unknown) => ({ [Object.keys(fields(variant))[0]]: value });
const OBJECTS: ModelObject[] = [
  ...["one", "two"].map((name) => ({
    collection: "/api/v1/namespaces/NS/configmaps",
    make: (variant: number) => configMap(name, fields(variant)),
    handEdit: (variant: number) => ({ data: editOf(variant, name === "one" ? "hand" : null) }),
  })),
  {
    collection: "/api/v1/namespaces/NS/secrets",
    make: (variant) => secret("login", fields(variant)),
    handEdit: (variant) => ({ data: editOf(variant, btoa("hand")) }),
  },
  {
    collection: "/api/v1/namespaces/NS/services",
    make: (variant) => service("web", some(PORTS, variant)),
    handEdit: (variant) => ({
      spec: { ports: some(PORTS, variant).map((port) => ({ ...port, port: port.port + 1 })) },
    }),
  },
  {
    collection: "/api/v1/namespaces/NS/serviceaccounts",
    make: (variant) => ({ ...account("robot"), automountServiceAccountToken: variant > 3 }),
    handEdit: (variant) => ({ automountServiceAccountToken: variant <= 3 }),
  },
  {
    collection: "/apis/apps/v1/namespaces/NS/deployments",
    make: (variant) =>
      deployment(
        "web",
        `web:${variant}`,
        { replicas: 0, ...(variant & 1 && { strategy: { type: "Recreate" } }) },
        { nodeSelector: fields(variant), ...(variant & 2 && { serviceAccountName: "robot" }) },
      ),
    handEdit: (variant) => ({ spec: { template: { spec: { nodeSelector: editOf(variant, "hand") } } } }),
  },
  {
    collection: "/apis/example.com/v1/namespaces/NS/widgets",
    make: (variant) => ({ ...widget("w", fields(variant)), metadata: { name: "w" } }),
    handEdit: (variant) => ({ spec: editOf(variant, "hand") }),
  },
];

const target = fc.nat(OBJECTS.length - 1);
const construct = fc.constantFrom("a", "b", "c");
const variant = fc.integer({ min: 1, max: 7 });
const change = fc.oneof(
  fc.record({ kind: fc.constant("edit" as const), target, variant }),
  fc.record({ kind: fc.constant("move" as const), target, construct }),
  fc.record({ kind: fc.constant("rename" as const), from: construct, construct }),
  fc.record({ kind: fc.constantFrom("remove" as const, "edit by hand" as const, "delete by hand" as const), target }),
);
const step = fc.record({
  changes: fc.array(change, { minLength: 1, maxLength: 4 }),
  failure: fc.constantFrom("none", "none", "none", "invalid object", "interrupted", "killed"),
  failsIn: construct,
  interruptAfterMs: fc.nat(60),
  deletesFirst: fc.boolean(),
});
export const story = fc.array(step, { minLength: 4, maxLength: 8 });

type Story = typeof story extends fc.Arbitrary<infer T> ? T : never;
type Call = (method: string, path: string, body?: object) => Promise<any>;

/** Plays a story in an empty namespace, and checks the cluster after each deploy. */
export async function play(steps: Story, namespace: string, kubeconfigFile: string, call: Call) {
  const kubectl = await findProgram("kubectl");
  const stack = new DrivenStack(kubeconfigFile, { namespace, wait: false });
  const code = new Map(OBJECTS.map((_, index) => [index, { variant: 7, construct: "a" }]));
  const uids = new Map<number, string>();
  const pathOf = (index: number) =>
    `${OBJECTS[index].collection.replace("NS", namespace)}/${OBJECTS[index].make(1).metadata.name}`;
  const readAll = () => Promise.all(OBJECTS.map((_, index) => call("GET", pathOf(index))));
  const declared = () => [...code].map(([index, { variant }]) => OBJECTS[index].make(variant));
  const constructs = (): Constructs => {
    const all = {};
    for (const [index, { variant, construct }] of code) {
      (all[construct] ??= { objects: [] }).objects.push(OBJECTS[index].make(variant));
    }
    return all;
  };
  const bystander = await call("POST", `/api/v1/namespaces/${namespace}/configmaps`, configMap("bystander"));

  /** No deploy, failed or not, may delete or make again an object that the code still declares. */
  const checkNothingLost = async () => {
    const live = await readAll();
    for (const [index, uid] of uids) {
      if (code.has(index)) expect([pathOf(index), live[index]?.metadata.uid]).toEqual([pathOf(index), uid]);
    }
    uids.clear();
    live.forEach((object, index) => object && uids.set(index, object.metadata.uid));
    return live;
  };

  const deployAndCheck = async (deletesFirst: boolean) => {
    await stack.deploy(constructs(), { deletesFirst });
    const live = await checkNothingLost();
    expect(live.map(Boolean)).toEqual(OBJECTS.map((_, index) => code.has(index)));
    expect((await stack.plan(constructs())).changes).toEqual([]);
    if (code.size === 0) return;

    const flags = ["--kubeconfig", kubeconfigFile, "--cache-dir", `${kubeconfigFile}.cache`, "-n", namespace];
    const dryRun = ["apply", "--server-side", "--dry-run=server", "--validate=false", "-o", "json", "-f", "-"];
    const input = JSON.stringify({ apiVersion: "v1", kind: "List", items: declared() });
    const merged = JSON.parse(execFileSync(kubectl, [...flags, ...dryRun], { input, encoding: "utf8" }));
    expect([...code.keys()].map((index) => content(live[index]))).toEqual((merged.items ?? [merged]).map(content));
    // A dry run would not show a field that we have left behind, since kubectl does not own it.
    for (const [index, { variant }] of code)
      expect(entriesOf(live[index])).toEqual(entriesOf(OBJECTS[index].make(variant)));
  };

  await deployAndCheck(false);
  let isSettled = true;
  for (const { changes, failure, failsIn, interruptAfterMs, deletesFirst } of steps) {
    const deployed = new Map(code);
    for (const one of changes) {
      if (one.kind === "rename") {
        for (const [index, entry] of code)
          if (entry.construct === one.from) code.set(index, { ...entry, construct: one.construct });
        continue;
      }
      const entry = code.get(one.target) ?? { variant: 1, construct: "b" };
      if (one.kind === "edit") code.set(one.target, { ...entry, variant: one.variant });
      else if (one.kind === "move") code.set(one.target, { ...entry, construct: one.construct });
      else if (one.kind === "remove") code.delete(one.target);
      else if (one.kind === "delete by hand")
        await call("DELETE", pathOf(one.target)).then(() => uids.delete(one.target));
    }
    // Only a field that the code sets, before and after, must be restored.
    for (const one of changes) {
      if (one.kind !== "edit by hand") continue;
      const variant = code.get(one.target)?.variant;
      const isStable = variant && variant === deployed.get(one.target)?.variant && isSettled;
      if (isStable) await call("PATCH", pathOf(one.target), OBJECTS[one.target].handEdit(variant));
    }

    if (failure === "invalid object") {
      const broken: any = constructs();
      (broken[failsIn] ??= { objects: [] }).objects.push(service("portless", []));
      await expect(stack.deploy(broken, { deletesFirst })).rejects.toThrow(/portless: spec.ports: Required/);
      await checkNothingLost();
    } else if (failure !== "none") {
      const options = { deletesFirst, interruptAfterMs, losesState: failure === "killed" };
      await stack.deploy(constructs(), options).catch((error) => expect(error.message).toMatch(/interrupted/));
      await checkNothingLost();
    }
    // After a failure the code changes again, but what a killed run created is known only once it is deployed again.
    isSettled = failure === "none" || failure === "killed";
    if (isSettled) await deployAndCheck(deletesFirst);
  }
  await deployAndCheck(false);
  await stack.deploy(constructs(), { destroy: true });
  expect((await readAll()).filter(Boolean)).toEqual([]);
  expect(await call("GET", `/api/v1/namespaces/${namespace}/configmaps/bystander`)).toEqual(bystander);
}

function content({ metadata: { name, labels, annotations }, status: _status, ...rest }: any) {
  const { "deployment.kubernetes.io/revision": _revision, ...own } = annotations;
  return { name, labels, annotations: own, ...rest };
}

/** The keys and list items that the variants add and remove. */
function entriesOf({ kind, data, stringData, spec }: any) {
  if (kind === "Service") return spec.ports.map(({ name, port }) => `${name} ${port}`).sort();
  if (kind === "Deployment") return [spec.template.spec.nodeSelector, spec.template.spec.serviceAccountName];
  return Object.keys(stringData ?? data ?? spec ?? {});
}
