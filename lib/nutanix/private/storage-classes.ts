import { IConstruct } from "constructs";
import { constructError } from "../../core/errors";
import { SecretReference } from "../formats/secret-reference";
import { NOT_EMPTY, OBJECT_NAME } from "../formats/rules";
import { NutanixStorageClass } from "../nutanix-storage-class";
import { check, checkChoice, checkName } from "../delivery/checks";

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

export function storageClassManifests(
  scope: IConstruct,
  classes: readonly NutanixStorageClass[],
  provisioner: string,
  secret: SecretReference,
): StorageClassManifest[] {
  if (classes.filter(({ isDefault }) => isDefault).length > 1) {
    throw constructError(scope, "several storage classes have isDefault. Keep it on one.");
  }
  const names = new Set<string>();
  return classes.map((options, index) => {
    const field = `storageClasses[${index}]`;
    checkChoice(scope, `${field}.type`, options.type ?? "", ["volume", "file", "dynamicfile"]);
    const name = checkName(scope, `${field}.name`, options.name ?? `nutanix-${options.type}`, OBJECT_NAME);
    if (names.has(name)) throw constructError(scope, `two storage classes are named "${name}". Give one another name.`);
    names.add(name);

    const presets = presetParameters(options);
    for (const [key, value] of Object.entries(presets)) check(scope, `${key} of the class "${name}"`, value, NOT_EMPTY);
    const references = options.type === "file" ? {} : secretParameters(secret);
    const clash = Object.keys(options.parameters ?? {}).find((key) => key in references);
    if (clash)
      throw constructError(scope, `${field} sets ${clash}. Use secretName and namespace, which create that Secret.`);
    return {
      apiVersion: "storage.k8s.io/v1",
      kind: "StorageClass",
      metadata: {
        name,
        annotations: options.isDefault ? { "storageclass.kubernetes.io/is-default-class": "true" } : undefined,
      },
      provisioner,
      parameters: { ...presets, ...options.parameters, ...references },
      reclaimPolicy: options.reclaimPolicy ?? "Delete",
      volumeBindingMode: options.volumeBindingMode ?? "WaitForFirstConsumer",
      allowVolumeExpansion: options.allowVolumeExpansion ?? options.type !== "file",
    };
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

function secretParameters({ name, namespace }: SecretReference): Record<string, string> {
  return Object.fromEntries(
    ["provisioner", "node-publish", "controller-expand"].flatMap((use) => [
      [`csi.storage.k8s.io/${use}-secret-name`, name],
      [`csi.storage.k8s.io/${use}-secret-namespace`, namespace],
    ]),
  );
}
