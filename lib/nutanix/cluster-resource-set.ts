import { Annotations, DataResource, ITerraformDependable, Token } from "cdktf";
import { Construct } from "constructs";
import { IClusterConnection } from "../connection/connection";
import { constructError } from "../core/errors";
import { addressOf } from "../core/references";
import { manifestRelease } from "../connection/manifest-release";
import { matching, oneOf } from "../rules/checks";
import { dnsLabelProblem, objectNameProblem } from "../kube/names";
import { valueAt } from "../rules/mapping";
import { checkValue, checkText, PlanCheck } from "../core/check-props";
import { json } from "./delivery/expressions";
import { expression } from "../core/literal";
import { RevisionOptions } from "./delivery/fingerprint";
import { WriteOnlySecret } from "./delivery/write-only-secret";

/** A Kubernetes label selector over Cluster API's `Cluster` objects. */
export interface ClusterSelector {
  /** @default - no labels are required */
  readonly matchLabels?: Readonly<Record<string, string>>;
  /** @default - no expressions */
  readonly matchExpressions?: readonly ClusterSelectorRequirement[];
}

/** One condition on a label. */
export interface ClusterSelectorRequirement {
  readonly key: string;
  readonly operator: "In" | "NotIn" | "Exists" | "DoesNotExist";
  /** @default - none, as `Exists` and `DoesNotExist` need */
  readonly values?: readonly string[];
}

export interface ClusterResourceSetOptions {
  /** The management cluster, which must have Cluster API by the time of the apply. */
  readonly connection: IClusterConnection;
  /** Which clusters of `namespace` get the manifests. It cannot be empty, and a change replaces the set. */
  readonly clusterSelector: ClusterSelector;
  /**
   * The existing namespace that holds the `Cluster` objects.
   *
   * @default "default"
   */
  readonly namespace?: string;
  /**
   * `ApplyOnce` never delivers a change, such as a new password. A change of strategy replaces the set.
   *
   * @default "Reconcile"
   */
  readonly strategy?: "Reconcile" | "ApplyOnce";
  /**
   * Cluster API 1.10 and older serve only `v1beta1`.
   *
   * @default "v1beta2"
   */
  readonly apiVersion?: "v1beta1" | "v1beta2";
  /**
   * What must come first, such as the namespace or Cluster API itself.
   *
   * @default - nothing
   */
  readonly dependsOn?: ITerraformDependable[];
}

export interface ClusterResourceSetProps extends ClusterResourceSetOptions, RevisionOptions {
  /** Names the set and its wrapper Secret: at most 53 characters. */
  readonly name: string;
  /** Whole Kubernetes objects, in which any value may be a token. Cluster API creates no namespace unless it is here. */
  readonly manifests: readonly object[];
  /** @internal */
  readonly _checks?: readonly PlanCheck[];
}

const releaseNameProblem = matching(/^.{0,53}$/, "use at most 53 characters, the limit of a Helm release");
const MAX_SECRET_BYTES = 1024 * 1024;

/** Has Cluster API put manifests on the workload clusters that a selector matches. They stay out of state. */
export class ClusterResourceSet extends Construct implements ITerraformDependable {
  /** The `ClusterResourceSet` object, as data. It holds no secret. */
  public readonly manifest: Record<string, unknown>;
  /** Lets other resources list this construct in `dependsOn`. */
  public readonly fqn: string;

  constructor(scope: Construct, id: string, props: ClusterResourceSetProps) {
    super(scope, id);
    const { connection, clusterSelector, strategy = "Reconcile", apiVersion = "v1beta2" } = props;
    const name = checkText(this, "name", props.name, objectNameProblem, releaseNameProblem);
    const namespace = checkText(this, "namespace", props.namespace ?? "default", dnsLabelProblem);
    checkValue(this, "strategy", strategy, oneOf("Reconcile", "ApplyOnce"));
    checkValue(this, "apiVersion", apiVersion, oneOf("v1beta1", "v1beta2"));
    checkSelector(this, clusterSelector);
    if (strategy === "ApplyOnce") {
      Annotations.of(this).addWarning(
        "With ApplyOnce, a cluster that has the manifests never gets a change, such as a new password. Use Reconcile for credentials.",
      );
    }

    // Cluster API refuses a change to these. A deleted set takes its wrapper along, so both are replaced.
    const immutable = new DataResource(this, "immutable", {
      input: { settings: expression(json({ name, clusterSelector, strategy })) },
    });
    const replaceTriggeredBy = [addressOf(immutable)];
    const wrapper = new WriteOnlySecret(this, "wrapper", {
      connection,
      namespace,
      name,
      type: "addons.cluster.x-k8s.io/resource-set",
      data: { "manifests.yaml": documents(this, props.manifests) },
      revision: props.revision,
      revisionKey: props.revisionKey,
      checks: props._checks,
      dependsOn: props.dependsOn,
      replaceTriggeredBy,
    });

    this.manifest = {
      apiVersion: `addons.cluster.x-k8s.io/${apiVersion}`,
      kind: "ClusterResourceSet",
      metadata: { name, namespace },
      spec: { clusterSelector, strategy, resources: [{ kind: "Secret", name }] },
    };
    this.fqn = manifestRelease(this, "Default", [this.manifest], {
      provider: connection.helm,
      name,
      namespace,
      atomic: true,
      dependsOn: [wrapper.resource],
      lifecycle: { replaceTriggeredBy },
    }).fqn;
  }
}

function checkSelector(scope: Construct, selector?: ClusterSelector): void {
  if (Object.keys(selector?.matchLabels ?? {}).length > 0 || selector?.matchExpressions?.length) return;
  throw constructError(
    scope,
    "clusterSelector is empty, which Cluster API refuses. Give matchLabels or matchExpressions that your Cluster objects match.",
  );
}

/** YAML documents, each written as JSON, so that no value can break out of its place. */
function documents(scope: Construct, manifests: readonly object[]): string {
  if (!manifests?.length) throw constructError(scope, "manifests is empty. Give at least one Kubernetes object.");
  manifests.forEach((manifest, index) => {
    const missing = ["apiVersion", "kind", "metadata.name"].filter((field) => !valueAt(manifest, ...field.split(".")));
    if (missing.length === 0 || (typeof manifest === "object" && Token.isUnresolved(manifest))) return;
    throw constructError(
      scope,
      `manifests[${index}] has no ${missing.join(", ")}. Give a whole Kubernetes object, not text or a Secret's data.`,
    );
  });
  const text = manifests.map((manifest) => `---\n${json(manifest)}\n`).join("");
  if (Buffer.byteLength(text) <= MAX_SECRET_BYTES) return text;
  throw constructError(
    scope,
    `the manifests pass a Secret's limit of ${MAX_SECRET_BYTES} bytes. Split them over several sets.`,
  );
}
