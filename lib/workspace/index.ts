export { WorkspaceBootstrapAccount, type WorkspaceBootstrapAccountProps } from "./bootstrap-account";
export type { KubeconfigUser } from "./definition/oidc-user";
export { WorkspacePart, type PodSecurityLevel, type PodSecurityOptions } from "./definition/part";
export type { ImagePullSecretOptions, WorkspaceOptions } from "./definition/settings";
export { UserWorkspace, type UserWorkspaceProps, type WorkspaceOidcOptions } from "./user-workspace";
export { WorkspaceRoles, type WorkspaceRolesProps } from "./workspace-roles";
