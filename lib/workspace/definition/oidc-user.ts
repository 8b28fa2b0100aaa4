/**
 * An entry of a kubeconfig's `users`, for kubectl's `oidc` auth provider.
 * @jsii ignore
 */
export interface KubeconfigUser {
  readonly name: string;
  readonly user: { readonly "auth-provider": { readonly name: "oidc"; readonly config: Record<string, string> } };
}

interface OidcLogin {
  readonly usernamePrefix?: string;
  readonly issuerUrl: string;
  readonly clientId: string;
  readonly clientSecret?: string;
  readonly idToken?: string;
  readonly refreshToken?: string;
}

/** The prefix goes on the entry's name alone, with no separator: the job adapter looks for exactly that. */
export function oidcUser(username: string, login: OidcLogin): KubeconfigUser {
  const config = {
    "idp-issuer-url": login.issuerUrl,
    "client-id": login.clientId,
    ...(login.clientSecret && { "client-secret": login.clientSecret }),
    ...(login.idToken && { "id-token": login.idToken }),
    ...(login.refreshToken && { "refresh-token": login.refreshToken }),
  };
  return { name: (login.usernamePrefix ?? "") + username, user: { "auth-provider": { name: "oidc", config } } };
}
