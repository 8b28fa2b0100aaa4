import { Annotations, Fn, Token } from "cdktf";
import { IConstruct } from "constructs";
import { IClusterConnection } from "../connection/connection";
import { checkProps, checkText } from "../core/check-props";
import { constructError } from "../core/errors";
import { literal } from "../core/literal";
import { certificatesIn, httpsUrlProblem, proxyUrlProblem } from "../kube/server";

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
   * @default - the host of `server`, or the connection's `tlsServerName`
   */
  readonly tlsServerName?: string;
  /**
   * The `http`, `https` or `socks5` proxy through which the holder reaches the server. An empty string means none.
   * @default - the connection's, unless `server` is set
   */
  readonly proxyUrl?: string;
}

export interface Endpoint {
  readonly server: string;
  /** Base64 of PEM. */
  readonly caData?: string;
  readonly tlsServerName?: string;
  readonly proxyUrl?: string;
}

export function resolveEndpoint(scope: IConstruct, connection: IClusterConnection, options: EndpointOptions): Endpoint {
  const { server, tlsServerName } = options;
  checkProps(scope, options, { server: httpsUrlProblem });
  // What the connection knows of its route does not hold for another address.
  const route = server === undefined ? connection : undefined;
  return {
    server: literal(server) ?? connection.host,
    caData: caData(scope, options.clusterCaCertificate ?? connection.clusterCaCertificate),
    tlsServerName: literal(tlsServerName) ?? route?.tlsServerName,
    proxyUrl: proxyOf(scope, options.proxyUrl, route?.proxyUrl) || undefined,
  };
}

function proxyOf(scope: IConstruct, given?: string, inherited?: string): string | undefined {
  if (given === undefined) {
    if (inherited && !Token.isUnresolved(inherited) && /^[^/]*\/\/[^/]*@/.test(inherited)) {
      Annotations.of(scope).addWarning(
        "The connection's proxy URL holds a login, which goes into the synthesized JSON and to whoever gets this " +
          'kubeconfig. Set `proxyUrl` to a URL of their own, or to "" for none.',
      );
    }
    return inherited;
  }
  return given === "" ? given : literal(checkText(scope, "proxyUrl", given, proxyUrlProblem));
}

function caData(scope: IConstruct, pem: string): string | undefined {
  if (pem === "") return undefined;
  if (Token.isUnresolved(pem)) return Fn.base64encode(pem);
  const certificates = certificatesIn(pem);
  if (certificates.length > 0) return Buffer.from(certificates.join("")).toString("base64");
  throw constructError(scope, "clusterCaCertificate is not a PEM certificate. Pass its text, not a path or base64.");
}
