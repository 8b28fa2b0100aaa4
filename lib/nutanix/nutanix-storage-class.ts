/** What every kind of Nutanix storage class takes. */
export interface NutanixStorageClassOptions {
  /** @default - `nutanix-volume`, `nutanix-file` or `nutanix-dynamicfile`, after the type */
  readonly name?: string;
  /**
   * Whether claims that name no class get this one.
   *
   * @default false
   */
  readonly isDefault?: boolean;
  /** @default "Delete" */
  readonly reclaimPolicy?: "Delete" | "Retain";
  /** @default "WaitForFirstConsumer" */
  readonly volumeBindingMode?: "WaitForFirstConsumer" | "Immediate";
  /** @default - true, except for an existing share */
  readonly allowVolumeExpansion?: boolean;
  /**
   * Further driver parameters, such as `isLVMVolume`. They win over the presets, but cannot name another Secret.
   *
   * @default - none
   */
  readonly parameters?: Readonly<Record<string, string>>;
}

/** Block storage from Nutanix Volumes. */
export interface NutanixVolumeClass extends NutanixStorageClassOptions {
  readonly type: "volume";
  /** The storage container's name in Prism. */
  readonly storageContainer: string;
  /** @default "xfs" */
  readonly fsType?: string;
}

/** An existing share of Nutanix Files. */
export interface NutanixFileClass extends NutanixStorageClassOptions {
  readonly type: "file";
  /** The NFS server's host name or address. */
  readonly nfsServer: string;
  /** The share's path. */
  readonly nfsPath: string;
}

/** A new share of Nutanix Files for each claim. */
export interface NutanixDynamicFileClass extends NutanixStorageClassOptions {
  readonly type: "dynamicfile";
  /** The file server's name in Prism. */
  readonly nfsServerName: string;
  /** @default "root-squash" */
  readonly squashType?: "none" | "root-squash" | "all-squash";
}

export type NutanixStorageClass = NutanixVolumeClass | NutanixFileClass | NutanixDynamicFileClass;
