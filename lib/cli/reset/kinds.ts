/** What differs between `kubecreds rotate` and `kubecreds reset`. */
export interface Kind {
  readonly name: "rotation" | "wipe";
  readonly command: string;
  readonly description: string;
  readonly noun: string;
  readonly construct: string;
  readonly resourceType: string;
  readonly losesData: boolean;
  /** The attributes of a connection that this reset changes. */
  readonly signals: readonly string[];
}

export const ROTATION: Kind = {
  name: "rotation",
  command: "rotate",
  description: "give a cluster a new CA, so that every existing kubeconfig stops working",
  noun: "kubeconfig reset",
  construct: "KubeconfigReset",
  resourceType: "ovhkube_kubeconfig_reset",
  losesData: false,
  signals: ["ca_fingerprint", "cluster_ca_certificate"],
};

export const WIPE: Kind = {
  name: "wipe",
  command: "reset",
  description: "erase everything in a cluster, and put back what the stack declares",
  noun: "full reset",
  construct: "ClusterReset",
  resourceType: "ovhkube_reset",
  losesData: true,
  signals: [...ROTATION.signals, "host", "contents"],
};
