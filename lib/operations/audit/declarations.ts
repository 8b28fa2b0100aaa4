import { declaredBy, declaredByChart, manifestsIn, objectsOf } from "../../audit/declared";
import { forgedIn, recordName } from "../../audit/helm-record";
import type { Expectation, KubeObject } from "../../audit/model";
import { some } from "../../audit/text";
import type { Values } from "../project/plan";
import type { Instance } from "../project/state";
import type { Terraform } from "../project/terraform";
import { renderCharts } from "./charts";
import type { Listing } from "./listing";

/** Helm makes a record just after it notes the time, by another machine's clock. */
const RECORD_DELAY_MS = 300_000;

/** The state of one stack or root module. It may hold objects of other clusters too. */
export interface DeployedState {
  readonly name: string;
  readonly instances: Instance[];
  /** Its Helm provider renders the charts of its releases. */
  readonly terraform: Terraform;
  /** The providers whose cluster is known. Any other counts if something that it made is in this cluster. */
  readonly connections?: { readonly alias: string; readonly contents: string[]; readonly isToThisCluster: boolean }[];
}

export interface Declarations {
  readonly declared: Expectation[];
  readonly warnings: string[];
}

/** What the states put in this cluster. What they put in another explains nothing here. */
export async function declarationsOf(
  states: DeployedState[],
  listing: Listing,
  signal?: AbortSignal,
): Promise<Declarations> {
  const declared: Expectation[] = [];
  const warnings: string[] = [];
  const cluster = new Evidence(listing.objects);
  for (const stack of states) {
    const instances = instancesIn(stack, cluster);
    for (const instance of instances) declared.push(...declaredBy(stack.name, instance.address, objectsOf(instance)));

    const releases = instances.filter(({ type }) => type === "helm_release");
    if (releases.length === 0) continue;
    const values = releases.map(({ attributes }) => attributes);
    const renderings = await renderCharts(stack.terraform, values, listing, signal);
    for (const [index, rendering] of renderings.entries()) {
      const { address, attributes } = releases[index];
      const release = `${address} in stack ${stack.name}`;
      if ("error" in rendering) {
        warnings.push(
          `The chart of ${release} cannot be rendered, so what it installed may be listed as unexplained. ` +
            `Mend that before you remove anything: ${rendering.error}`,
        );
        continue;
      }
      const objects = manifestsIn(rendering.manifest, String(attributes.namespace));
      declared.push(...declaredByChart(stack.name, address, objects));
      const record = cluster.recordOf(attributes);
      const forged = record ? forgedIn(record, objects) : [];
      if (forged.length > 0) {
        warnings.push(
          `Helm's record of ${release} lists what its chart does not make: ${some(forged, 5)}. Unless the chart has ` +
            "changed since the last deploy, someone has rewritten the record. Do not roll back to it.",
        );
      }
    }
  }
  return { declared, warnings };
}

/** A provider points here if it is one of this cluster's connections, or else if something that it made is here. */
function instancesIn({ instances, connections = [] }: DeployedState, cluster: Evidence): Instance[] {
  const managed = instances.filter(({ mode }) => mode === "managed");
  const own = connections.filter(({ isToThisCluster }) => isToThisCluster);
  const [aliases, contents] = [own.map(({ alias }) => alias), new Set(own.flatMap((entry) => entry.contents))];
  const providerOf = ({ type, providerAlias = "" }: Instance): string => `${type.split("_")[0]}.${providerAlias}`;
  const isOfConnection = ({ providerAlias }: Instance): boolean =>
    connections.some(({ alias }) => alias === providerAlias);

  const proven = managed.filter(
    (instance) => cluster.holds(instance.attributes) || (!isOfConnection(instance) && cluster.installed(instance)),
  );
  const providers = new Set(proven.map(providerOf));
  return managed.filter(
    (instance) =>
      aliases.includes(instance.providerAlias ?? "") ||
      providers.has(providerOf(instance)) ||
      (!isOfConnection(instance) && contents.has(instance.address)),
  );
}

/** What no admin can forge: the server alone gives an object its UID and its time of creation. */
class Evidence {
  private readonly uids: Set<unknown>;
  private readonly secrets: Map<string, KubeObject>;

  constructor(objects: KubeObject[]) {
    this.uids = new Set(objects.flatMap(({ metadata }) => metadata.uid ?? []));
    const secrets = objects.filter(({ kind }) => kind === "Secret");
    this.secrets = new Map(secrets.map((secret) => [`${secret.metadata.namespace}/${secret.metadata.name}`, secret]));
  }

  holds({ metadata, uid }: Values): boolean {
    return this.uids.has(Array.isArray(metadata) ? metadata[0]?.uid : uid);
  }

  recordOf({ namespace, name, metadata }: Values): KubeObject | undefined {
    return this.secrets.get(`${namespace}/${recordName(name, (metadata as Values | null)?.revision)}`);
  }

  installed({ type, attributes }: Instance): boolean {
    const record = type === "helm_release" ? this.recordOf(attributes) : undefined;
    if (!record) return false;
    const deployedAt = Number((attributes.metadata as Values).last_deployed) * 1000;
    return Math.abs(Date.parse(record.metadata.creationTimestamp ?? "") - deployedAt) < RECORD_DELAY_MS;
  }
}
