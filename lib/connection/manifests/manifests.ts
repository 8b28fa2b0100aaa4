import { Annotations, ITerraformDependable, Token } from "cdktf";
import { Construct } from "constructs";
import { checkProps } from "../../core/check-props";
import { addDependencies } from "../../core/dependencies";
import { constructError, within } from "../../core/errors";
import { named } from "../../core/naming";
import { perStack } from "../../core/per-stack";
import { newRecord } from "../../core/replace-on-change";
import { DNS_LABEL } from "../../kube/names";
import { CRD, NAMESPACE } from "../../kube/object-id";
import { matching } from "../../rules/checks";
import { checkConnection } from "../connection";
import { wiringOf } from "../private/contents";
import { ClusterObjects, ManifestsParts } from "./cluster-objects";
import { givenDocuments, readDocuments } from "./documents";
import { takeOverHelmReleases } from "./helm-upgrade";
import { ObjectSet } from "./object-set";
import { ManifestObject, toObjects } from "./objects";
import { ManifestsProps } from "./props";
import { manifestsProviderOf } from "./provider";

/**
 * Applies Kubernetes objects of any kind, from files or from code, with server-side apply. It works in the deploy that
 * creates the cluster, and after a wipe.
 */
export class Manifests extends Construct implements ITerraformDependable {
  /** Lets it stand in another resource's `dependsOn`. */
  public readonly fqn: string;

  private readonly props: ManifestsProps;

  constructor(scope: Construct, id: string, props: ManifestsProps) {
    super(scope, id);
    checkManifests(this, props);
    this.props = props;

    const parts = within(this, () => this.declare(this.readObjects()));
    const installed = named(newRecord(this, "Default"));
    addDependencies(installed, [parts.definitions.resource, parts.objects.resource]);
    this.fqn = installed.fqn;
  }

  private readObjects(): ManifestObject[] {
    const { files = [], objects = [], recursive = false, namespace = "default" } = this.props;
    const all = toObjects([...readDocuments(files, recursive), ...givenDocuments(objects)], namespace);
    for (const secret of all.filter(({ type, body }) => type === "Secret" && hasData(body))) {
      Annotations.of(this).addWarning(
        `The data of ${secret.id} (${secret.source}) will be in Terraform's state, where anyone who can read ` +
          "state can read it. Unless it is a Terraform token, it is in the synthesized JSON too.",
      );
    }
    return all;
  }

  /** Namespaces and CRDs have a resource of their own, so that an object may use what another makes in them. */
  private declare(objects: ManifestObject[]): ManifestsParts {
    const { connection, dependsOn, wait, timeoutSeconds, takeOwnership, deleteCrds, deleteNamespaces } = this.props;
    const settings = {
      provider: manifestsProviderOf(connection).block,
      owner: ownerOf(this),
      restoreAfter: wiringOf(connection.kubernetes)?.contentsVersion,
      ...{ dependsOn, wait, timeoutSeconds, takeOwnership, deleteCrds, deleteNamespaces },
    };
    const isDefinition = ({ type }: ManifestObject): boolean => type === CRD || type === NAMESPACE;
    const others = objects.filter((object) => !isDefinition(object));
    const parts = {
      construct: this,
      definitions: new ObjectSet(this, "definitions", objects.filter(isDefinition), settings),
      objects: new ObjectSet(this, "objects", others, settings),
      deletesNamespaces: deleteNamespaces ?? false,
      helmNamespace: this.props.releaseNamespace ?? "kube-system",
      helmSuffix: takeOverHelmReleases(this, objects),
    };
    ClusterObjects.of(connection).add(parts);
    return parts;
  }
}

/** Random and kept in state, since two projects that share a cluster may have the same names throughout. */
function ownerOf(scope: Construct): string {
  const record = perStack(scope, "manifests-owner", (stack) => named(newRecord(stack, "kubecreds-manifests-owner")));
  return `\${substr(terraform_data.${record.friendlyUniqueId}.id, 0, 8)}`;
}

function hasData({ data, stringData }: Record<string, unknown>): boolean {
  return [data, stringData].some((entries) => Object.keys(entries ?? {}).length > 0);
}

function checkManifests(scope: Construct, props: ManifestsProps): void {
  checkConnection(scope, "connection", props.connection);
  if (!props.files && !props.objects) throw constructError(scope, "has nothing to apply. Give files or objects.");
  for (const name of ["files", "objects"] as const) {
    const list = props[name] ?? [];
    if (!Array.isArray(list) || Token.isUnresolved(list)) throw constructError(scope, `${name} must be a plain list.`);
  }
  // The string "false", as from an environment variable, must not delete anything.
  for (const name of ["deleteCrds", "deleteNamespaces", "takeOwnership", "recursive"] as const) {
    if (typeof (props[name] ?? false) !== "boolean") throw constructError(scope, `${name} must be true or false.`);
  }
  const namespace = matching(DNS_LABEL, "use lower-case letters, digits and hyphens");
  checkProps(scope, props, {
    namespace,
    releaseNamespace: namespace,
    timeoutSeconds: (value) => (Number.isInteger(value) && value > 0 ? undefined : `is ${value}: give 1 or more`),
  });
}
