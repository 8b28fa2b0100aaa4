import { Annotations, TerraformMetaArguments } from "cdktf";
import { Construct, IConstruct } from "constructs";
import { prebuilt } from "../../bindings/prebuilt";
import { constructError } from "../../core/errors";
import { literal } from "../../core/literal";
import { PlanWarning } from "../../core/plan-warning";
import { addressOf } from "../../core/references";
import { oneOf } from "../../rules/checks";
import { shellAddress } from "../../rules/shell";
import { checkValue, checkText } from "../../core/check-props";
import { notEmpty } from "../formats/checks";
import { objectNameProblem } from "../../kube/names";
import { SecretReference } from "../formats/accounts";
import { NutanixStorageClass } from "../nutanix-storage-class";
import { CsiChart } from "./csi-chart";
import { CsiSecret } from "./csi-secret";

export interface StorageClassManifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly annotations?: Record<string, string> };
  readonly provisioner: string;
  readonly parameters: Record<string, string>;
  readonly reclaimPolicy: string;
  readonly volumeBindingMode: string;
  readonly allowVolumeExpansion: boolean;
}

export interface PlannedClass {
  readonly manifest: StorageClassManifest;
  /** The parameters that release 0.1.0 left out. */
  readonly laterParameters: string[];
}

export function planStorageClasses(
  scope: IConstruct,
  classes: readonly NutanixStorageClass[],
  { provisioner, publishesWithSecret }: CsiChart,
  secret: SecretReference & CsiSecret,
): PlannedClass[] {
  if (classes.filter(({ isDefault }) => isDefault).length > 1) {
    throw constructError(scope, "several storage classes have isDefault. Keep it on one.");
  }
  const names = new Set<string>();
  return classes.map((options, index) => {
    const field = `storageClasses[${index}]`;
    checkValue(scope, `${field}.type`, options.type ?? "", oneOf("volume", "file", "dynamicfile"));
    const name = checkText(scope, `${field}.name`, options.name ?? `nutanix-${options.type}`, objectNameProblem);
    if (names.has(name)) throw constructError(scope, `two storage classes are named "${name}". Give one another name.`);
    names.add(name);

    const presets = presetParameters(options);
    for (const [key, value] of Object.entries(presets))
      checkText(scope, `${key} of the class "${name}"`, value, notEmpty);
    const isDynamic = options.type === "dynamicfile";
    if (isDynamic && !secret.hasFilesKey && !secret.usesApiKey) {
      Annotations.of(scope).addWarning(
        `The storage class "${name}" makes shares, for which the driver needs the file server's login. ` +
          "Set `fileServer` on the credentials.",
      );
    }
    // The driver reads an API key through its own settings, and Nutanix's classes for it name no Secret.
    const namesSecret = secret.usesApiKey ? isDynamic && secret.hasFilesKey : options.type !== "file";
    const references = namesSecret ? secretParameters(secret, "provisioner", "node-publish", "controller-expand") : {};
    const publishing = namesSecret && publishesWithSecret ? secretParameters(secret, "controller-publish") : {};
    const clash = Object.keys(options.parameters ?? {}).find((key) => key in references);
    if (clash)
      throw constructError(scope, `${field} sets ${clash}. Use secretName and namespace, which create that Secret.`);
    const manifest = {
      apiVersion: "storage.k8s.io/v1",
      kind: "StorageClass",
      metadata: {
        name,
        annotations: options.isDefault ? { "storageclass.kubernetes.io/is-default-class": "true" } : undefined,
      },
      provisioner,
      parameters: { ...presets, ...publishing, ...options.parameters, ...references },
      reclaimPolicy: options.reclaimPolicy ?? "Delete",
      volumeBindingMode: options.volumeBindingMode ?? "WaitForFirstConsumer",
      allowVolumeExpansion: options.allowVolumeExpansion ?? options.type !== "file",
    };
    return { manifest, laterParameters: Object.keys(publishing).filter((key) => !options.parameters?.[key]) };
  });
}

function presetParameters(options: NutanixStorageClass): Record<string, string> {
  switch (options.type) {
    case "volume":
      return {
        storageType: "NutanixVolumes",
        storageContainer: options.storageContainer,
        "csi.storage.k8s.io/fstype": options.fsType ?? "xfs",
      };
    case "file":
      return { storageType: "NutanixFiles", nfsServer: options.nfsServer, nfsPath: options.nfsPath };
    case "dynamicfile":
      return {
        storageType: "NutanixFiles",
        dynamicProv: "ENABLED",
        nfsServerName: options.nfsServerName,
        squashType: options.squashType ?? "root-squash",
      };
  }
}

function secretParameters({ name, namespace }: SecretReference, ...uses: string[]): Record<string, string> {
  return Object.fromEntries(
    uses.flatMap((use) => [
      [`csi.storage.k8s.io/${use}-secret-name`, name],
      [`csi.storage.k8s.io/${use}-secret-namespace`, namespace],
    ]),
  );
}

export function declareStorageClass(scope: Construct, planned: PlannedClass, config: TerraformMetaArguments): void {
  const { apiVersion: _version, kind: _kind, provisioner, ...settings } = planned.manifest;
  const { name } = settings.metadata;
  const resource = new prebuilt.StorageClassV1(scope, `class-${name}`, {
    ...config,
    storageProvisioner: provisioner,
    ...literal(settings),
  });
  if (planned.laterParameters.length === 0) return;

  // A class cannot change, and upgrading this package must not replace it. So one that lacks these stays, with a warning.
  const parameters = planned.laterParameters.map((key) => `parameters["${key}"]`);
  resource.lifecycle = { ignoreChanges: parameters };
  new PlanWarning(
    resource,
    "complete",
    `\${${parameters.map((parameter) => `can(${addressOf(resource)}.${parameter})`).join(" && ")}}`,
    `The storage class "${name}" names no controller-publish Secret, which driver 3 needs on Prism Element. ` +
      `Replace the class, which deletes no volume: terraform apply -replace=${shellAddress(addressOf(resource))}`,
  );
}
