import type { Release } from "@cdktf/provider-helm/lib/release";
import { ITerraformDependable } from "cdktf";
import { Construct } from "constructs";
import { prebuilt } from "../bindings/prebuilt";
import { IClusterConnection } from "../connection/connection";
import { withOwnMetadata, OWN_METADATA } from "../connection/namespaces";
import { constructError } from "../core/errors";
import { expression, literal } from "../core/literal";
import { ClusterResourceSet } from "./cluster-resource-set";
import { dnsLabelProblem, objectNameProblem } from "../kube/names";
import { NutanixCsiClusterResourceSet, NutanixCsiProps } from "./nutanix-csi-props";
import { NutanixStorageClass } from "./nutanix-storage-class";
import { checkText } from "../core/check-props";
import { csiChart } from "./private/csi-chart";
import { csiSecret, CsiSecret } from "./private/csi-secret";
import { base64, json } from "./delivery/expressions";
import { CredentialSource, render } from "./delivery/source";
import { declareStorageClass, PlannedClass, planStorageClasses } from "./private/storage-classes";
import { WriteOnlySecret } from "./delivery/write-only-secret";

/** What must reach the workload cluster, by either way. */
interface Delivery {
  readonly source: CredentialSource;
  readonly secret: CsiSecret;
  readonly namespace?: { readonly name: string; readonly labels: Record<string, string> };
  readonly classes: PlannedClass[];
}

/** The driver mounts host paths. */
const NAMESPACE_LABELS = { "pod-security.kubernetes.io/enforce": "privileged" };

/** The Nutanix CSI driver: its namespace, credentials, Helm release and storage classes. */
export class NutanixCsi extends Construct {
  /** The namespace of the driver and its Secret. */
  public readonly namespace: string;
  /** The name of the driver's Secret. */
  public readonly secretName: string;
  /** The names of the storage classes. */
  public readonly storageClassNames: string[];
  /** The chart's values, for when something else installs it. They hold no secret. */
  public readonly helmValues: Record<string, unknown>;
  /** The Helm release, if this construct installs the chart. */
  public readonly release?: Release;

  constructor(scope: Construct, id: string, props: NutanixCsiProps) {
    super(scope, id);
    const { connection, clusterResourceSet, createNamespace = true, dependsOn = [] } = props;
    this.namespace = checkText(this, "namespace", props.namespace ?? "ntnx-system", dnsLabelProblem);
    this.secretName = checkText(this, "secretName", props.secretName ?? "nutanix-csi-credentials", objectNameProblem);
    const source = props.credentials._source();
    const secret = { ...csiSecret(this, source, props.prism), namespace: this.namespace, name: this.secretName };
    const chart = csiChart(this, props.chart ?? {}, props.prism.kind, this.secretName, secret.usesApiKey);
    const delivery: Delivery = {
      source,
      secret,
      namespace: createNamespace ? { name: this.namespace, labels: NAMESPACE_LABELS } : undefined,
      classes: planStorageClasses(this, requestedClasses(this, props), chart, secret),
    };
    this.storageClassNames = delivery.classes.map(({ manifest }) => manifest.metadata.name);
    this.helmValues = chart.values;

    const delivered = clusterResourceSet
      ? this.deliverThroughSet(clusterResourceSet, delivery)
      : this.deliverDirectly(this.workload(connection), delivery, dependsOn);
    if (props.chart?.install ?? connection !== undefined) {
      this.release = new prebuilt.Release(this, "release", {
        provider: this.workload(connection).helm,
        name: "nutanix-csi",
        namespace: this.namespace,
        // Cluster API delivers the namespace in its own time.
        createNamespace: createNamespace && clusterResourceSet !== undefined,
        ...literal(chart.location),
        values: [expression(json(chart.values))],
        dependsOn: [delivered, ...dependsOn],
      });
    }
  }

  private workload(connection?: IClusterConnection): IClusterConnection {
    if (connection) return connection;
    throw constructError(
      this,
      "has no connection to the workload cluster. Give one, or a clusterResourceSet without chart.install.",
    );
  }

  private deliverDirectly(
    connection: IClusterConnection,
    delivery: Delivery,
    dependsOn: ITerraformDependable[],
  ): ITerraformDependable {
    const provider = connection.kubernetes;
    const namespace =
      delivery.namespace &&
      new prebuilt.NamespaceV1(this, "namespace", {
        provider,
        metadata: withOwnMetadata(delivery.namespace),
        dependsOn,
        lifecycle: { ignoreChanges: OWN_METADATA },
      });
    const { source, secret } = delivery;
    const { revision, revisionKey } = render(this, source, (accounts) =>
      Object.values(secret.format(accounts)).join("\n"),
    );
    const { resource } = new WriteOnlySecret(this, "secret", {
      connection,
      namespace: this.namespace,
      name: this.secretName,
      data: secret.format(source.accounts),
      revision,
      revisionKey,
      checks: secret.checks,
      dependsOn: namespace ? [namespace] : dependsOn,
    });
    for (const planned of delivery.classes) declareStorageClass(this, planned, { provider, dependsOn: [resource] });
    return resource;
  }

  private deliverThroughSet(options: NutanixCsiClusterResourceSet, delivery: Delivery): ITerraformDependable {
    const { content, ...revision } = render(this, delivery.source, (accounts) => [
      ...(delivery.namespace ? [{ apiVersion: "v1", kind: "Namespace", metadata: delivery.namespace }] : []),
      {
        apiVersion: "v1",
        kind: "Secret",
        metadata: { name: this.secretName, namespace: this.namespace },
        type: "Opaque",
        data: Object.fromEntries(
          Object.entries(delivery.secret.format(accounts)).map(([key, text]) => [key, base64(text)]),
        ),
      },
      ...delivery.classes.map(({ manifest }) => manifest),
    ]);
    const name = options.name ?? "nutanix-csi";
    return new ClusterResourceSet(this, "set", {
      ...options,
      name,
      manifests: content,
      ...revision,
      _checks: delivery.secret.checks,
    });
  }
}

function requestedClasses(
  scope: Construct,
  { storageContainer, storageClasses }: NutanixCsiProps,
): readonly NutanixStorageClass[] {
  if (storageContainer !== undefined) return [...(storageClasses ?? []), { type: "volume", storageContainer }];
  if (storageClasses) return storageClasses;
  throw constructError(
    scope,
    "has no storage class. Give storageContainer for the class nutanix-volume, or list storageClasses.",
  );
}
