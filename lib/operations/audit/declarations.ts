import {
  declaredBy,
  declaredByChart,
  isEarlierManifests,
  manifestsIn,
  objectsOf,
  sourceOf,
} from "../../audit/declared";
import { onlyRecorded, recordedIn } from "../../audit/helm-record";
import type { Expectation, Release } from "../../audit/model";
import { groupBy } from "../../audit/fields";
import { some } from "../../audit/text";
import type { KubeClient } from "../../kube/client";
import type { Instance } from "../project/state";
import type { Terraform } from "../project/terraform";
import { missingValuesOf } from "./chart-arguments";
import { renderCharts, type Rendering } from "./charts";
import { StateMatcher } from "./state-matcher";
import { capabilitiesOf, type Listing } from "./listing";

const REASON_SHOWN = 400;
const NOT_PLACED =
  "Helm's record here does not show that this is the release's cluster, so its chart was not rendered.";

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
  readonly releases: Release[];
  readonly warnings: string[];
}

interface ListedCluster {
  readonly client: KubeClient;
  readonly listing: Listing;
  readonly signal?: AbortSignal;
}

/** What the states declare in this cluster. Their resources in other clusters are left out. */
export async function declarationsOf(states: DeployedState[], cluster: ListedCluster): Promise<Declarations> {
  const { client, listing, signal = new AbortController().signal } = cluster;
  const matcher = await StateMatcher.read(client, listing.objects, states.flatMap(managedIn));
  const parts: Declarations[] = [];
  let capabilities: string[] | undefined;
  for (const state of states) {
    const { here, unplaced } = instancesOf(state, matcher);
    parts.push({
      declared: here.flatMap((instance) => declaredBy(state.name, instance.address, objectsOf(instance))),
      releases: unplaced
        .filter(isChart)
        .map((instance) => ({ ...releaseOf(state, instance), isPlaced: false, limitation: NOT_PLACED })),
      warnings: [],
    });
    for (const charts of groupBy(here.filter(isChart), providerOf).values()) {
      capabilities ??= await capabilitiesOf(client, listing);
      const [{ providerAlias }] = charts;
      const context = { terraform: state.terraform, providerAlias, version: listing.version, capabilities, signal };
      const attributes = charts.map((chart) => chart.attributes);
      const renderings = await renderCharts(attributes, context);
      parts.push(...charts.map((chart, index) => declarationsOfChart(state, chart, renderings[index], matcher)));
    }
  }
  return {
    declared: parts.flatMap(({ declared }) => declared),
    releases: parts.flatMap(({ releases }) => releases),
    warnings: parts.flatMap(({ warnings }) => warnings),
  };
}

function isChart(instance: Instance): boolean {
  return instance.type === "helm_release" && !isEarlierManifests(instance);
}

function releaseOf(state: DeployedState, { address, attributes }: Instance): Release {
  return {
    name: String(attributes.name),
    namespace: String(attributes.namespace),
    // A chart's URL may hold a password.
    chart: `${String(attributes.chart).split("?")[0].split("/").at(-1)} ${attributes.version}`,
    source: sourceOf(state.name, address),
    isPlaced: true,
  };
}

function declarationsOfChart(
  state: DeployedState,
  chart: Instance,
  rendering: Rendering,
  matcher: StateMatcher,
): Declarations {
  const { address, attributes } = chart;
  const withHooks = !attributes.disable_webhooks;
  const records = matcher.recordsOf(attributes).map((record) => recordedIn(record, { withHooks }));
  const recorded = {
    objects: records.flatMap(({ objects }) => declaredByChart(state.name, address, objects)),
    isComplete: records.length > 0 && records.every(({ isComplete }) => isComplete),
  };
  const release = { ...releaseOf(state, chart), recorded, limitation: missingValuesOf(attributes) };
  if ("error" in rendering) {
    const failure = `Its chart cannot be rendered: ${rendering.error.replace(/\s+/g, " ").slice(0, REASON_SHOWN)}`;
    return { declared: [], releases: [{ ...release, failure }], warnings: [] };
  }
  const declared = declaredByChart(state.name, address, manifestsIn(rendering.manifest, release.namespace));
  const extra = release.limitation ? [] : onlyRecorded(recorded.objects, declared);
  const warning =
    `Helm's record of ${address} in stack ${state.name} lists what its chart does not make: ${some(extra, 5)}. Do not ` +
    "roll back to it unless you know why, since any admin can rewrite a record.";
  return { declared, releases: [release], warnings: extra.length > 0 ? [warning] : [] };
}

function managedIn({ instances }: DeployedState): Instance[] {
  return instances.filter(({ mode }) => mode === "managed");
}

function providerOf({ type, providerAlias = "" }: Instance): string {
  return `${type.split("_")[0]}.${providerAlias}`;
}

/** A provider points here if it is one of this cluster's connections, or else if something that it made is here. */
function instancesOf(state: DeployedState, matcher: StateMatcher): { here: Instance[]; unplaced: Instance[] } {
  const { connections = [] } = state;
  const managed = managedIn(state);
  const own = connections.filter(({ isToThisCluster }) => isToThisCluster);
  const [aliases, contents] = [own.map(({ alias }) => alias), new Set(own.flatMap((entry) => entry.contents))];
  const isOfConnection = ({ providerAlias }: Instance): boolean =>
    connections.some(({ alias }) => alias === providerAlias);

  const proven = managed.filter(
    (instance) => matcher.holds(instance) || (!isOfConnection(instance) && matcher.installed(instance)),
  );
  const providers = new Set(proven.map(providerOf));
  const isHere = (instance: Instance): boolean => {
    const usesOwnConnection = aliases.includes(instance.providerAlias ?? "");
    const isListedAsContent = !isOfConnection(instance) && contents.has(instance.address);
    return usesOwnConnection || isListedAsContent || providers.has(providerOf(instance));
  };
  return { here: managed.filter(isHere), unplaced: managed.filter((each) => !isHere(each) && !isOfConnection(each)) };
}
