export {
  ClusterResourceSet,
  type ClusterResourceSetOptions,
  type ClusterResourceSetProps,
  type ClusterSelector,
  type ClusterSelectorRequirement,
} from "./cluster-resource-set";
export type { FileServerLogin, NutanixLogin, PrismElementLogin, SecretReference } from "./formats/accounts";
export {
  NutanixCredentials,
  type CsiLoginOptions,
  type NutanixCredentialsFileProps,
  type NutanixCredentialsProps,
} from "./nutanix-credentials";
export { NutanixCsi } from "./nutanix-csi";
export type * from "./nutanix-csi-props";
export type * from "./nutanix-storage-class";
export type { RevisionOptions } from "./delivery/fingerprint";
