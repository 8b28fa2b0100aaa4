export { Cluster, type ClusterAttributes, type ClusterProps } from "./cluster";
export type * from "./cluster-interface";
export { ClusterReset, type ClusterResetProps } from "./cluster-reset";
export { IpRestrictions, type IpRestrictionsOptions, type IpRestrictionsProps } from "./ip-restrictions";
export { KubeconfigReset, type KubeconfigResetProps, type RotationWindow } from "./kubeconfig-reset";
export { LogSubscription, type LogSubscriptionOptions, type LogSubscriptionProps } from "./log-subscription";
export { NodePool, type NodePoolOptions, type NodePoolProps } from "./node-pool";
export { Oidc, type OidcOptions, type OidcProps } from "./oidc";
export { OvhKubeProvider } from "./provider";
export type {
  OvhKubeProviderBindingKubernetes,
  OvhKubeProviderBindingKubernetesExec,
  OvhKubeProviderBindingManifests,
  OvhKubeProviderProps,
} from "../bindings/generated/provider";
export type * from "./reset-props";
export type * from "./resource-options";
