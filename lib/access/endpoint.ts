import { Fn, Token } from "cdktf";
import { IConstruct } from "constructs";
import { IClusterConnection } from "../connection/connection";
import { tlsServerNameOf } from "../connection/kubeconfig-file";
import { constructError } from "../core/errors";
import { literal } from "../core/literal";
import { certificatesIn, httpsUrlFault } from "../kube/server";

/** For holders that reach the cluster by another route than Terraform does, such as a proxy or a private address. */
export interface EndpointOptions {
  /**
   * The API server's URL, with `https://`.
   * @default - the connection's
   */
  readonly server?: string;
  /**
   * The CA that signed the certificate of `server`, as PEM. An empty string trusts the system's CAs.
   * @default - the cluster's current CA
   */
  readonly clusterCaCertificate?: string;
  /**
   * The name to expect in the server's certificate.
   * @default - the host of `server`, or the `tls-server-name` of the connection's kubeconfig
   */
  readonly tlsServerName?: string;
}

export interface Endpoint {
  readonly server: string;
  /** Base64 of PEM. */
  readonly caData?: string;
  readonly tlsServerName?: string;
}

export function resolveEndpoint(scope: IConstruct, connection: IClusterConnection, options: EndpointOptions): Endpoint {
  const { server, tlsServerName } = options;
  const fault = server === undefined || Token.isUnresolved(server) ? undefined : httpsUrlFault(server);
  if (fault) throw constructError(scope, `server ${fault}.`);
  return {
    server: literal(server) ?? connection.host,
    caData: caData(scope, options.clusterCaCertificate ?? connection.clusterCaCertificate),
    tlsServerName: literal(tlsServerName ?? (server === undefined ? tlsServerNameOf(connection) : undefined)),
  };
}

function caData(scope: IConstruct, pem: string): string | undefined {
  if (pem === "") return undefined;
  if (Token.isUnresolved(pem)) return Fn.base64encode(pem);
  const certificates = certificatesIn(pem);
  if (certificates.length > 0) return Buffer.from(certificates.join("")).toString("base64");
  throw constructError(scope, "clusterCaCertificate is not a PEM certificate. Pass its text, not a path or base64.");
}
