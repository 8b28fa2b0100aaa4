import { isDeepStrictEqual } from "node:util";
import { ProgramError } from "../../../lib/operations/errors";
import type { Stack } from "../../../lib/operations/project/stacks";
import { State } from "../../../lib/operations/project/state";
import type { PlanOptions } from "../../../lib/operations/project/terraform";
import { coded } from "../../../lib/rules/reasons";
import { isCheck, isHeld, requestFor } from "../../../lib/rules/reset-request";
import { TOKEN_SOURCE } from "./project";
import { ModelCluster, tokenFor, World } from "./world";

const APP = "terraform_data.app";
const UNKNOWN = Symbol("unknown");
/** Under jest, what `structuredClone` gives is of another realm, and equals nothing. */
const copyOf = (value: object): Record<string, any> => JSON.parse(JSON.stringify(value));

/** How an apply goes wrong. `at` picks the step, as a fraction of all. */
export type Fault = { kind: "fails" | "killed"; at: number } | { kind: "refused" | "times out" };

/** One person's checkout, and what happens around their commands. */
export interface Checkout {
  run: string;
  stacks: Stack[];
  /** A stack with no setting cannot be planned. */
  settings: Record<string, string | undefined>;
  /** The stacks in which an update of the app invokes the wipe as an action. */
  wipeActions: string[];
  /** Runs before each command of Terraform. */
  meanwhile?(): Promise<void>;
  nextFault?(): Fault | undefined;
}

interface Step {
  /** What the plan shows. */
  entry?: any;
  /** Gives false if it fails. */
  run(resources: Record<string, any>, fault?: Fault): boolean | undefined;
}

/** What Terraform and the providers do with the project of project.ts. */
export class ModelTerraform {
  constructor(
    readonly stack: Stack,
    private readonly world: World,
    private readonly checkout: Checkout,
  ) {}

  private get stored() {
    return this.world.stateOf(this.stack.name);
  }

  configurationDigest() {
    return String(this.checkout.settings[this.stack.name]);
  }

  afterInterruption() {
    return this;
  }

  async state() {
    const { serial, resources, outputs, tainted } = this.stored;
    const alias = this.stack.inventory.connections[0]?.alias;
    const list = Object.entries(resources).map(([address, attributes]) => {
      const [type, name] = address.split(".");
      const provider = `provider["any"]${type.startsWith("kubernetes") ? `.${alias}` : ""}`;
      const status = tainted.has(address) ? "tainted" : undefined;
      return { mode: "managed", type, name, provider, instances: [{ attributes, status }] };
    });
    const values = Object.fromEntries(Object.entries(outputs).map(([name, value]) => [name, { value }]));
    return new State(JSON.stringify({ lineage: "one", serial, resources: list, outputs: values }));
  }

  async plan({ targets, replace = [], refresh = true, request = "none" }: PlanOptions = {}) {
    await this.checkout.meanwhile?.();
    const { stack, world, stored } = this;
    const setting = this.checkout.settings[stack.name];
    if (stored.isLocked) throw new ProgramError("The plan failed.", "Error: Error acquiring the state lock");
    if (setting === undefined) throw new ProgramError("The plan failed.", "Error: No value for required variable");

    const cluster = world.clusters.a;
    const [[connection], [account]] = [stack.inventory.connections, stack.inventory.accounts];
    const hasApp = !targets || targets.includes(APP);
    const hasAccount = account !== undefined && (hasApp || targets.includes(account.address));
    if (hasAccount && cluster.isDown)
      throw new ProgramError("The plan failed.", coded("Error: Down", "api-server-down"));

    const prior = copyOf(stored.resources);
    const isLive = (attributes: any) => !attributes.uid || cluster.accounts.has(attributes.uid);
    if (refresh && hasAccount) {
      for (const address of Object.keys(prior)) if (!isLive(prior[address])) Reflect.deleteProperty(prior, address);
    }
    const step = (address: string, verb: string, after: any, run: Step["run"], reason?: string): Step => {
      const [type, name] = address.split(".");
      const fields = Object.entries(after ?? {});
      const change = {
        actions: verb === "replace" ? ["delete", "create"] : [verb],
        before: prior[address] ?? null,
        after: after && Object.fromEntries(fields.filter(([, value]) => value !== UNKNOWN)),
        after_unknown: Object.fromEntries(fields.filter(([, value]) => value === UNKNOWN).map(([key]) => [key, true])),
      };
      return { entry: { address, type, name, mode: "managed", change, action_reason: reason }, run };
    };
    const write = (
      address: string,
      planned: any,
      actual: (resources: any) => any = () => planned,
      isReplaced = false,
    ) => {
      const isSame = isDeepStrictEqual(prior[address], planned);
      const verb = !prior[address] ? "create" : isReplaced ? "replace" : isSame ? "no-op" : "update";
      return step(address, verb, planned, (resources) => void (resources[address] = actual(resources)));
    };

    const [first, steps]: Step[][] = [[], []];
    const fired: string[] = [];
    for (const { address, kind, path } of stack.inventory.resets) {
      const target: ModelCluster = world.clusters[path.at(-1)!];
      if (targets && !targets.includes(address) && !(hasAccount && target === cluster)) continue;
      const [requestId, isTainted] = [requestFor(address, request), stored.tainted.has(address)];
      const idle = { kube_id: target.id, reset_id: prior[address]?.reset_id ?? null, pending: null };
      if (isHeld(kind, target.id, request) || !(requestId || isTainted)) {
        steps.push(write(address, idle, undefined, isTainted));
        continue;
      }
      if (target === cluster) fired.push(kind);
      const send: Step["run"] = (resources, fault) => {
        if (fault?.kind === "refused") return !(resources[address] = { ...idle, pending: { stage: "unsent" } });
        target.reset(kind);
        stored.tainted.delete(address);
        world.resets.push({ run: this.checkout.run, kind, cluster: target.id, generation: target.generation });
        const pending = fault?.kind === "times out" ? { stage: "finished" } : null;
        resources[address] = { ...idle, reset_id: requestId ?? world.newUid(), pending };
        return !pending;
      };
      steps.push(step(address, isTainted ? "replace" : "update", { ...idle, reset_id: UNKNOWN }, send));
    }

    const edit = (address: string) => void world.edits.push({ run: this.checkout.run, stack: stack.name, address });
    const secret = account?.resources.find((address) => address.startsWith("kubernetes_secret"));
    let token: string | symbol = account ? prior[secret!]?.data.token : "none";
    if (hasAccount) {
      const storedCa = prior[connection.address!]?.ca_fingerprint;
      const ca = fired.length > 0 ? UNKNOWN : isCheck(request) && storedCa ? storedCa : cluster.fingerprint;
      const caNow = () => (ca === UNKNOWN ? cluster.fingerprint : ca);
      if (storedCa && ca !== UNKNOWN) prior[connection.address!].ca_fingerprint = ca;
      const facts = (ca_fingerprint: unknown) => ({ kube_id: cluster.id, ca_fingerprint });
      steps.push(write(connection.address!, facts(ca), () => facts(caNow())));

      const record = account.resources.find((address) => address.startsWith("terraform_data"))!;
      const name = account.address.split(".")[1];
      const isReplaced =
        !prior[account.address] || prior[record]?.input.value !== ca || replace.includes(account.address);
      const input = (value: unknown) => ({ input: value === UNKNOWN ? value : { value } });
      steps.push(write(record, input(ca), () => input(caNow())));
      const removing =
        (address: string): Step["run"] =>
        (resources) => {
          cluster.accounts.delete(resources[address]?.uid);
          Reflect.deleteProperty(resources, address);
          return true;
        };
      if (isReplaced) first.push(...[secret!, account.address].map((address) => ({ run: removing(address) })));
      const createAccount = () => {
        const uid = world.newUid();
        cluster.accounts.set(uid, cluster.generation);
        if (!prior[record]) edit(account.address);
        return { uid, metadata: [{ name, namespace: "default", uid }] };
      };
      const createSecret = ({ [account.address]: { uid } }) => ({
        uid,
        type: "kubernetes.io/service-account-token",
        data: { token: tokenFor(name, uid) },
      });
      steps.push(
        isReplaced
          ? write(account.address, { uid: UNKNOWN }, createAccount, true)
          : write(account.address, prior[account.address]),
      );
      if (isReplaced || !prior[secret!]) token = UNKNOWN;
      steps.push(
        token === UNKNOWN ? write(secret!, { data: UNKNOWN }, createSecret, true) : write(secret!, prior[secret!]),
      );

      const declared = [APP, ...[...stack.inventory.resets, connection, account].flatMap(({ resources }) => resources)];
      for (const address of targets ? [] : Object.keys(prior).filter((each) => !declared.includes(each))) {
        first.push(step(address, "delete", null, (resources) => (edit(address), removing(address)(resources))));
      }
    }

    const source = TOKEN_SOURCE[stack.name];
    const tokenNow = (resources: any) => resources[secret!].data.token;
    const isOwnToken = source === stack.name && account !== undefined;
    let action_invocations: object[] = [];
    if (hasApp) {
      const remote = source && source !== stack.name ? Object.values(world.stateOf(source).outputs)[0] : "none";
      const values = (given: unknown) => ({
        input: given === UNKNOWN ? given : `setting: ${setting}\ntoken: ${String(given)}\n`,
      });
      const app = write(APP, values(isOwnToken ? token : remote), (resources) => {
        if (!resources[APP]?.input.startsWith(`setting: ${setting}\n`)) edit(APP);
        return values(isOwnToken ? tokenNow(resources) : remote);
      });
      steps.push(app);
      if (this.checkout.wipeActions.includes(stack.name) && app.entry.change.actions[0] === "update") {
        action_invocations = [{ address: "action.ovhkube_reset.wipe-a", type: "ovhkube_reset" }];
        const wipe = () => {
          cluster.reset("wipe");
          world.resets.push({ run: this.checkout.run, kind: "wipe", cluster: "a", generation: cluster.generation });
        };
        steps.push({ run: () => void wipe() });
      }
    }

    const output_changes = {};
    const output = Object.keys(stack.configuration.output ?? {}).find((name) => /token|secret/.test(name));
    if (output && hasAccount) {
      const before = stored.outputs[output];
      const actions = [!before ? "create" : before === token ? "no-op" : "update"];
      output_changes[output] = { actions, before, ...(token === UNKNOWN ? { after_unknown: true } : { after: token }) };
      steps.push({ run: (resources) => void (stored.outputs = { [output]: tokenNow(resources) }) });
    }
    const all = [...first, ...steps];
    return {
      resource_changes: all.flatMap(({ entry }) => entry ?? []),
      configuration: { root_module: { resources: [{ address: APP, expressions: { input: { references: [] } } }] } },
      ...{ output_changes, action_invocations, text: "", request, steps: all, prior, serial: stored.serial },
    };
  }

  async apply({ steps, prior, serial, request }: Awaited<ReturnType<ModelTerraform["plan"]>>) {
    await this.checkout.meanwhile?.();
    const { stored } = this;
    const ending = (exitCode: number | null, output = "") => ({ succeeded: exitCode === 0, exitCode, output });
    if (isCheck(request)) throw new Error("A check's plan was applied.");
    if (stored.isLocked) return ending(1, "Error: Error acquiring the state lock");
    if (serial !== stored.serial) return ending(1, "Error: Saved plan is stale");

    this.world.applies.push(this.checkout.run);
    const fault = this.checkout.nextFault?.();
    const [resources, outputs] = [copyOf(prior), stored.outputs];
    const stopsAt = fault && "at" in fault ? Math.floor(fault.at * steps.length) : -1;
    const succeeded = steps.every((step, index) => index !== stopsAt && step.run(resources, fault) !== false);
    if (fault?.kind === "killed") return ending(null);
    const isChanged = !isDeepStrictEqual([resources, outputs], [stored.resources, stored.outputs]);
    if (isChanged) Object.assign(stored, { resources, serial: serial + 1 });
    return succeeded ? ending(0) : ending(1, "Error: A step failed");
  }
}
