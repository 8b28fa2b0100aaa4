import { Annotations, ITerraformDependable, Token } from "cdktf";
import { Construct } from "constructs";
import { prebuilt } from "../bindings/prebuilt";
import { IClusterConnection } from "../connection/connection";
import { constructError, within } from "../core/errors";
import { openShiftCredentials, SecretReference } from "../nutanix/formats/accounts";
import { oneOf, patternCheck } from "../rules/checks";
import { checkDistinct, checkSecretRef, CredentialsRequest, readRequestsDirectory, SourcedRequest } from "./requests";
import { dnsLabelProblem } from "../kube/names";
import { NutanixCredentials } from "../nutanix/nutanix-credentials";
import { checkNowOrAtPlan, checkValue, checkText, preconditions } from "../core/check-props";
import { json } from "../nutanix/delivery/expressions";
import { render } from "../nutanix/delivery/source";
import { WriteOnlySecret } from "../nutanix/delivery/write-only-secret";

export interface OpenShiftCredentialsProps {
  /** The OpenShift cluster. */
  readonly connection: IClusterConnection;
  /** They need a Prism Central login. */
  readonly credentials: NutanixCredentials;
  /**
   * A directory of CredentialsRequest files, read at synth. Other platforms' requests are skipped.
   *
   * @default - none, which needs `requests`
   */
  readonly requestsDirectory?: string;
  /** @default - only those of `requestsDirectory` */
  readonly requests?: readonly CredentialsRequest[];
  /**
   * Whether to serve the directory's requests of the feature set `TechPreviewNoUpgrade`.
   *
   * @default false
   */
  readonly enableTechPreview?: boolean;
  /**
   * `Passthrough` also keeps a root Secret, of which the others are copies. `Mint` is refused: Nutanix has none.
   *
   * @default "Manual"
   */
  readonly mode?: "Manual" | "Passthrough" | "Mint";
  /**
   * Where `Passthrough` keeps the root Secret.
   *
   * @default - `nutanix-credentials` in `kube-system`
   */
  readonly rootSecret?: SecretReference;
  /**
   * The release, such as `4.17`, whose requests these are. Once their Secrets are in place, it unblocks that upgrade.
   *
   * @default - the cluster's `upgradeable-to` annotation is left alone
   */
  readonly upgradeableTo?: string;
  /**
   * Namespaces to create first, for components that the next release adds. Destroy deletes them.
   *
   * @default - every namespace must exist
   */
  readonly createNamespaces?: readonly string[];
  /**
   * What must exist on the cluster first.
   *
   * @default - nothing
   */
  readonly dependsOn?: ITerraformDependable[];
}

const releaseCheck = patternCheck(/^v?\d+\.\d+(\.\d+(-[\w.-]+)?)?$/, "must be a release such as 4.17 or v4.17.3");
const ROOT_SECRET: SecretReference = { namespace: "kube-system", name: "nutanix-credentials" };

/** The Secrets that OpenShift's Nutanix CredentialsRequests ask for. On Nutanix, no operator makes them. */
export class OpenShiftCredentials extends Construct {
  /** Every Secret that this construct writes. */
  public readonly secrets: SecretReference[];
  /** The requests as CredentialsRequest objects. They are not applied: OpenShift brings its own, and needs no others. */
  public readonly requestManifests: Record<string, unknown>[];

  constructor(scope: Construct, id: string, props: OpenShiftCredentialsProps) {
    super(scope, id);
    const { connection, upgradeableTo, dependsOn = [] } = props;
    const provider = connection.kubernetes;
    const source = props.credentials._source();
    if (!source.declared[0].prismCentral) {
      throw constructError(
        this,
        `${source.origin} has no Prism Central login, which OpenShift needs. Add prismCentral.`,
      );
    }
    const roots = rootOf(this, props);
    const requests = requestsOf(this, props);
    within(this, () =>
      checkDistinct([...roots, ...requests], ({ namespace, name }) => `the Secret ${namespace}/${name}`),
    );
    this.secrets = [...roots, ...requests].map(({ secretRef }) => secretRef);
    this.requestManifests = requests.map(requestManifest);

    const namespaces = [...new Set(props.createNamespaces)].map((name) => {
      const metadata = { name: checkText(this, "createNamespaces entry", name, dnsLabelProblem) };
      const namespace = new prebuilt.NamespaceV1(this, `namespace-${name}`, { provider, metadata, dependsOn });
      // OpenShift labels and annotates every namespace, with its range of user ids for one.
      namespace.lifecycle = { ignoreChanges: ["metadata[0].labels", "metadata[0].annotations"] };
      return namespace;
    });
    const { content, ...revision } = render(this, source, (accounts) => json(openShiftCredentials(accounts)));
    const write = ({ secretRef }: SourcedRequest, after: ITerraformDependable[]): ITerraformDependable =>
      new WriteOnlySecret(this, `${secretRef.namespace}_${secretRef.name}`, {
        connection,
        ...secretRef,
        data: { credentials: content },
        ...revision,
        checks: source.checks,
        dependsOn: [...dependsOn, ...namespaces, ...after],
      }).resource;
    const root = roots.map((request) => write(request, []));
    const secrets = requests.map((request) => write(request, root));

    if (upgradeableTo === undefined) return;
    new prebuilt.Annotations(this, "upgradeable-to", {
      provider,
      apiVersion: "operator.openshift.io/v1",
      kind: "CloudCredential",
      metadata: { name: "cluster" },
      annotations: { "cloudcredential.openshift.io/upgradeable-to": upgradeableTo },
      // The last upgrade was probably unblocked by hand, which made `oc` the annotation's owner.
      force: true,
      fieldManager: "cdktf-kubecreds",
      dependsOn: secrets,
      lifecycle: {
        precondition: preconditions(this, checkNowOrAtPlan(this, "upgradeableTo", upgradeableTo, releaseCheck)),
      },
    });
  }
}

/** The root Secret, as one more request, or nothing in manual mode. */
function rootOf(scope: Construct, { mode, rootSecret }: OpenShiftCredentialsProps): SourcedRequest[] {
  if (mode === "Mint") {
    throw constructError(
      scope,
      "mode Mint derives a narrower account for each request from a root one, which OpenShift can do only on AWS and GCP, not on Nutanix. Use Manual or Passthrough.",
    );
  }
  checkValue(scope, "mode", mode ?? "Manual", oneOf("Manual", "Passthrough"));
  if (mode !== "Passthrough") {
    if (rootSecret)
      throw constructError(scope, "rootSecret has no use in manual mode. Remove it, or set mode to Passthrough.");
    return [];
  }
  const source = "the root Secret";
  return [{ name: "root", source, secretRef: within(scope, () => checkSecretRef(rootSecret ?? ROOT_SECRET, source)) }];
}

function requestsOf(scope: Construct, props: OpenShiftCredentialsProps): SourcedRequest[] {
  const { requestsDirectory, requests = [] } = props;
  const declared = requests.map(({ name, secretRef }) => {
    const source = `request "${name}"`;
    return { name, source, secretRef: within(scope, () => checkSecretRef(secretRef, source)) };
  });
  if (requestsDirectory === undefined) {
    if (declared.length > 0) return declared;
    throw constructError(scope, "has no requests. Give requestsDirectory, or at least one entry in requests.");
  }
  if (Token.isUnresolved(requestsDirectory)) {
    throw constructError(scope, "requestsDirectory is read at synth, so it must be a plain path, not a token.");
  }
  const found = within(scope, () => readRequestsDirectory(requestsDirectory, props.enableTechPreview));
  for (const { message, isProbablyMistake } of found.skipped)
    Annotations.of(scope)[isProbablyMistake ? "addWarning" : "addInfo"](message);
  return [...found.requests, ...declared];
}

function requestManifest({ name, secretRef }: CredentialsRequest): Record<string, unknown> {
  const apiVersion = "cloudcredential.openshift.io/v1";
  return {
    apiVersion,
    kind: "CredentialsRequest",
    metadata: { name, namespace: "openshift-cloud-credential-operator" },
    spec: { secretRef, providerSpec: { apiVersion, kind: "NutanixProviderSpec" } },
  };
}
