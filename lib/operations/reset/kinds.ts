/** What differs between a rotation and a wipe, in words. */
export interface Kind {
  readonly name: "rotation" | "wipe";
  readonly command: string;
  readonly construct: string;
}

export const ROTATION: Kind = { name: "rotation", command: "rotate", construct: "KubeconfigReset" };
export const WIPE: Kind = { name: "wipe", command: "wipe", construct: "ClusterReset" };
