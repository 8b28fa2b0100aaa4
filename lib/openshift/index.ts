export { OpenShiftCredentials, type OpenShiftCredentialsProps } from "./openshift-credentials";
export type { CredentialsRequest } from "./requests";
