export { ClusterConnection, type IClusterConnection } from "./connection";
export type { KubeconfigFileProps } from "./kubeconfig-file";
export type { ClusterCredentialsProps, ExecPlugin } from "./credentials";
export type { ExecSettings, ProviderSettings } from "./wiring";
export { Manifests } from "./manifests/manifests";
export type { ManifestsProps } from "./manifests/props";
export { ProviderVersions, type ProviderVersionsProps } from "./provider-versions";
