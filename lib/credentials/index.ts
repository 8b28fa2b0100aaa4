export {
  ClusterResourceSet,
  type ClusterResourceSetOptions,
  type ClusterResourceSetProps,
  type ClusterSelector,
} from "./cluster-resource-set";
export type { NutanixLogin, PrismElementLogin } from "./formats/accounts";
export type { CredentialsRequest, SecretReference } from "./formats/requests";
export {
  NutanixCredentials,
  type NutanixCredentialsFileProps,
  type NutanixCredentialsProps,
} from "./nutanix-credentials";
export { NutanixCsi } from "./nutanix-csi";
export type * from "./nutanix-csi-props";
export type * from "./nutanix-storage-class";
export { OpenShiftCredentials, type OpenShiftCredentialsProps } from "./openshift-credentials";
export type { RevisionOptions } from "./private/fingerprint";
