export { ClusterConnection, type IClusterConnection } from "./connection";
export type { KubeconfigFileProps } from "./kubeconfig-file";
