/** What differs between `kubecreds rotate` and `kubecreds reset`. */
export interface Kind {
  readonly name: "rotation" | "wipe";
  readonly command: string;
  readonly construct: string;
}

export const ROTATION: Kind = { name: "rotation", command: "rotate", construct: "KubeconfigReset" };
export const WIPE: Kind = { name: "wipe", command: "reset", construct: "ClusterReset" };
