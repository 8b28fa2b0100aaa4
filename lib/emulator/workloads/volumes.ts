import type { Plan } from "../cloud/cluster-settings";
import { tolerate, type Api, type KubeObject } from "./api";

export interface Claim extends KubeObject {
  readonly spec: {
    readonly storageClassName?: string;
    readonly volumeName?: string;
    readonly volumeMode: string;
    readonly accessModes: string[];
    readonly resources: { readonly requests: { readonly storage: string } };
  };
  readonly status: { readonly phase: string; readonly capacity?: { readonly storage: string } };
}

export interface Volume extends KubeObject {
  readonly spec: { readonly persistentVolumeReclaimPolicy: string };
  readonly status: { readonly phase: string };
}

const storageClasses = "/apis/storage.k8s.io/v1/storageclasses";
const volumes = "/api/v1/persistentvolumes";
const provisionedBy = "pv.kubernetes.io/provisioned-by";

/** Adds some of the storage classes that OVH gives a new cluster. */
export async function addStorageClasses(api: Api, plan: Plan): Promise<void> {
  for (const type of ["high-speed", "high-speed-gen2", "classic"]) {
    const annotations = type === "high-speed" ? { "storageclass.kubernetes.io/is-default-class": "true" } : {};
    const storageClass = {
      metadata: { name: `csi-cinder-${type}`, annotations },
      provisioner: "cinder.csi.openstack.org",
      parameters: { type },
      allowVolumeExpansion: true,
      volumeBindingMode: plan === "standard" ? "WaitForFirstConsumer" : "Immediate",
    };
    await api.send("POST", storageClasses, storageClass).catch(tolerate(409));
  }
}

/** Plays every storage driver: it makes the volume that a claim is waiting for, and grows it with the claim. */
export async function tendClaim(api: Api, claim: Claim): Promise<void> {
  const { metadata, spec, status } = claim;
  // Kubernetes names the driver once it is time, which for some classes is when a pod needs the volume.
  const driver = metadata.annotations?.["volume.kubernetes.io/storage-provisioner"];
  if (!driver || metadata.deletionTimestamp) return;
  const name = `pvc-${metadata.uid}`;
  const capacity = { storage: spec.resources.requests.storage };
  if (!spec.volumeName) {
    const { storageClassName, accessModes, volumeMode } = spec;
    const { reclaimPolicy } = await api.send<{ reclaimPolicy: string }>("GET", `${storageClasses}/${storageClassName}`);
    await api.send("POST", volumes, {
      metadata: { name, annotations: { [provisionedBy]: driver } },
      spec: {
        storageClassName,
        accessModes,
        volumeMode,
        capacity,
        persistentVolumeReclaimPolicy: reclaimPolicy,
        claimRef: {
          kind: "PersistentVolumeClaim",
          namespace: metadata.namespace,
          name: metadata.name,
          uid: metadata.uid,
        },
        // A class may name its provisioner with a slash, which a driver's name cannot hold.
        csi: { driver: driver.replaceAll("/", "."), volumeHandle: metadata.uid },
      },
    });
  } else if (spec.volumeName === name && status.phase === "Bound" && status.capacity?.storage !== capacity.storage) {
    await api.send("PATCH", `${volumes}/${name}`, { spec: { capacity } });
    await api.patchStatus("persistentvolumeclaims", claim, { capacity });
  }
}

/** Deletes a provisioned volume whose claim is gone, unless it is to be retained. */
export async function tendVolume(api: Api, volume: Volume): Promise<void> {
  const { metadata, spec, status } = volume;
  const isUnwanted = status.phase === "Released" && spec.persistentVolumeReclaimPolicy === "Delete";
  if (isUnwanted && metadata.annotations?.[provisionedBy] && !metadata.deletionTimestamp) {
    await api.remove("persistentvolumes", volume);
  }
}
