import { createHash } from "node:crypto";
import type { ReleaseConfig } from "@cdktf/provider-helm/lib/release";
import { Annotations, Fn, ITerraformDependable, TerraformResource, Token } from "cdktf";
import { Construct } from "constructs";
import { prebuilt } from "../../bindings/prebuilt";
import { checkProps } from "../../core/check-props";
import { addDependencies } from "../../core/dependencies";
import { constructError, within } from "../../core/errors";
import { named, terraformNameOf } from "../../core/naming";
import { newRecord } from "../../core/replace-on-change";
import { DNS_LABEL } from "../../kube/names";
import { matching } from "../../rules/checks";
import { checkConnection } from "../check-connection";
import { Chart, POLICY } from "./charts";
import { givenDocuments, readDocuments } from "./documents";
import { CRD, isBuiltIn, NAMESPACE } from "./kinds";
import { annotated, identify, ManifestObject, toObjects } from "./objects";
import { Order } from "./order";
import { ManifestsProps } from "./props";
import { valuesOf } from "./values";

const DEFINITIONS = "definitions";
const OBJECTS = "objects";

/**
 * Applies Kubernetes objects of any kind, from files or from code. It needs no cluster at plan, so it works in the
 * deploy that creates the cluster, and after a wipe.
 */
export class Manifests extends Construct implements ITerraformDependable {
  /** Lets it stand in another resource's `dependsOn`. */
  public readonly fqn: string;

  private readonly props: ManifestsProps;
  private readonly releaseSuffix: string;

  constructor(scope: Construct, id: string, props: ManifestsProps) {
    super(scope, id);
    checkManifests(this, props);
    this.props = props;
    // A release is upgraded if it exists, to recover from a failed first deploy. So no other project may share its name.
    this.releaseSuffix = Fn.substr(named(newRecord(this, "identity")).getStringAttribute("id"), 0, 8);

    const releases = within(this, () => this.install(this.readObjects()));
    const installed = named(newRecord(this, "Default"));
    addDependencies(installed, releases);
    this.fqn = installed.fqn;
  }

  private readObjects(): ManifestObject[] {
    const { files = [], objects = [], recursive = false, namespace = "default" } = this.props;
    const all = toObjects([...readDocuments(files, recursive), ...givenDocuments(objects)], namespace);
    for (const secret of all.filter(({ type, body }) => type === "Secret" && hasData(body))) {
      Annotations.of(this).addWarning(
        `The data of ${identify(secret)} (${secret.source}) will be in Terraform's state, where anyone who can read ` +
          "state can read it. Unless it is a token, it is in the synthesized JSON too.",
      );
    }
    return all;
  }

  private install(objects: ManifestObject[]): TerraformResource[] {
    const { connection, deleteCrds, deleteNamespaces, takeOwnership, wait } = this.props;
    const order = Order.of(this, connection.kubernetes);
    const groups = new Map<string, ManifestObject[]>();
    for (const object of objects) {
      const id = releaseOf(object);
      // Said either way, since an object that is taken over may still carry an earlier `keep`.
      const policy = (object.type === CRD ? deleteCrds : deleteNamespaces) ? "delete" : "keep";
      order.claim(this, object, object.type === NAMESPACE && policy === "keep");
      const group = groups.get(id) ?? [];
      group.push(id === DEFINITIONS ? annotated(object, { [POLICY]: policy }) : object);
      groups.set(id, group);
    }

    const releases = new Map<string, TerraformResource>();
    for (const [id, group] of groups) {
      // What stayed after an earlier release is taken over, and a CRD is of no use until it is established.
      // Helm forgets what a failed upgrade created, so unless it cleans up, nothing would ever delete that.
      const config = id === DEFINITIONS ? { takeOwnership: true } : { takeOwnership, wait, cleanupOnFail: true };
      releases.set(id, this.release(id, group, config));
    }
    for (const [id, release] of releases) {
      const group = groups.get(id) ?? [];
      if (id === DEFINITIONS) order.addDefinitions(release, group, releases.get(OBJECTS));
      else order.addObjects(release, group);
    }
    return [...releases.values()];
  }

  private release(id: string, objects: ManifestObject[], config: Partial<ReleaseConfig>): TerraformResource {
    const { connection, releaseNamespace = "kube-system", timeoutSeconds, dependsOn } = this.props;
    const chart = new Chart(this, `${terraformNameOf(this)}.${id}`);
    const release = new prebuilt.Release(this, id, {
      ...config,
      provider: connection.helm,
      name: `${releaseName(this.node.id, id)}-${this.releaseSuffix}`,
      namespace: releaseNamespace,
      chart: chart.path,
      // Without a version, upgradeInstall would ask the cluster for one at plan.
      version: chart.version,
      upgradeInstall: true,
      values: valuesOf(this, chart, objects),
      // With this the provider makes no copy of the values in `metadata`, which plans would print, Secrets and all.
      setWoRevision: 1,
      maxHistory: 3,
      timeout: timeoutSeconds,
      dependsOn,
    });
    return named(release);
  }
}

/**
 * Helm deletes an object that changes release, so this depends on nothing but the object's type. Each custom kind has a
 * release of its own: Terraform then deletes its objects before their CRD, without which Helm could not.
 */
function releaseOf({ type }: ManifestObject): string {
  if (type === CRD || type === NAMESPACE) return DEFINITIONS;
  return isBuiltIn(type) ? OBJECTS : type.replaceAll(".", "_");
}

/** Helm allows 53 characters, of which the suffix takes 9. */
function releaseName(constructId: string, releaseId: string): string {
  const slug = (text: string): string[] =>
    text
      .slice(0, 18)
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const [kind, group] = releaseId.split("_");
  const hash = group ? [createHash("sha256").update(releaseId).digest("hex").slice(0, 6)] : [];
  return [...slug(constructId), ...slug(kind), ...hash].join("-");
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
