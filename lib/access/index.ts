export {
  ClusterAccess,
  type AccessOptions,
  type AllowOptions,
  type BuiltInRole,
  type ClusterAccessProps,
} from "./cluster-access";
export type { EndpointOptions } from "./endpoint";
export type { OidcSubjects } from "./oidc";
export { ArgoCdClusterSecret, type ArgoCdClusterSecretProps } from "./remote/argo-cd";
export { ClusterApiKubeconfigSecret, type ClusterApiKubeconfigSecretProps } from "./remote/cluster-api";
export { IstioRemoteSecret, type IstioRemoteSecretProps } from "./remote/istio";
export { LinkerdRemoteSecret, type LinkerdRemoteSecretProps } from "./remote/linkerd";
export type { RemoteSecretProps } from "./remote/remote-secret";
export { ServiceAccountToken, type ServiceAccountTokenProps, type TokenOptions } from "./service-account-token";
