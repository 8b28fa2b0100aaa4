// Generated from the provider's declarations by `npm run generate`. Do not edit.
import * as cdktf from "cdktf";
import { Construct } from "constructs";
import * as blocks from "../blocks";

export interface OvhKubeProviderProps extends blocks.ProviderAlias {
  /** `ovh-eu`, `ovh-ca`, `ovh-us` or a URL. Default: `OVH_ENDPOINT`, then `ovh.conf`. */
  readonly endpoint?: string;
  /** The `[profile:<name>]` section of `ovh.conf` to use. Default: `OVH_PROFILE`. */
  readonly profile?: string;
  /** Default: `OVH_APPLICATION_KEY`, then `ovh.conf`. */
  readonly applicationKey?: string;
  /** Default: `OVH_APPLICATION_SECRET`, then `ovh.conf`. */
  readonly applicationSecret?: string;
  /** Default: `OVH_CONSUMER_KEY`, then `ovh.conf`. */
  readonly consumerKey?: string;
  /** OAuth2 client. Default: `OVH_CLIENT_ID`, then `ovh.conf`. */
  readonly clientId?: string;
  /** Default: `OVH_CLIENT_SECRET`, then `ovh.conf`. */
  readonly clientSecret?: string;
  /** Default: `OVH_ACCESS_TOKEN`, then `ovh.conf`. */
  readonly accessToken?: string;
  /** Appended to the `User-Agent` header. */
  readonly userAgentExtra?: string;
  /** Sent with every request. Default: `OVH_HTTP_HEADERS_0` and so on. */
  readonly httpHeaders?: Readonly<Record<string, string>>;
  /** Calls per second. Default: no limit. */
  readonly apiRateLimit?: number;
  /** How long OVH may take to show that a call had an effect. Default: `OVHKUBE_SETTLE_TIME`, then `1m`. */
  readonly settleTime?: string;
  /** Whether importing or moving an `ovhkube_cluster` stores its kubeconfig, which must be decided before the resource's own `store_kubeconfig` is seen. Default: true, but the `Cluster` construct turns it off. */
  readonly importKubeconfig?: boolean | cdktf.IResolvable;
  /** The cluster for `ovhkube_manifests`. A configuration that has it serves nothing else, and reads no OVH settings. */
  readonly kubernetes?: OvhKubeProviderBindingKubernetes;
  /** What each `ovhkube_manifests` declares. An object that moves from one to another is then not deleted. */
  readonly manifests?: readonly OvhKubeProviderBindingManifests[];
}

export interface OvhKubeProviderBindingKubernetes {
  /** The API server's URL. It takes the place of the one in `config_path`. */
  readonly host?: string;
  /** The CA certificate, as PEM. */
  readonly clusterCaCertificate?: string;
  /** A client certificate, as PEM. */
  readonly clientCertificate?: string;
  /** Its key, as PEM. */
  readonly clientKey?: string;
  /** A bearer token. */
  readonly token?: string;
  /** A program that prints a credential. */
  readonly exec?: OvhKubeProviderBindingKubernetesExec;
  /** An `http://`, `https://` or `socks5://` proxy. */
  readonly proxyUrl?: string;
  /** The name to expect in the server's certificate. */
  readonly tlsServerName?: string;
  /** A kubeconfig, in place of the other settings. There is no default. */
  readonly configPath?: string;
  /** The context in that file. Default: its current one. */
  readonly configContext?: string;
}

export interface OvhKubeProviderBindingKubernetesExec {
  /** The version of the plugin's protocol. */
  readonly apiVersion: string;
  /** The program. */
  readonly command: string;
  /** Its arguments. */
  readonly args?: readonly string[];
  /** Variables to add to its environment. */
  readonly env?: Readonly<Record<string, string>>;
}

export interface OvhKubeProviderBindingManifests {
  /** The resource's `name`. */
  readonly name: string;
  /** Its objects, as in `Deployment.apps web/api`. A `*` stands for any text. */
  readonly objects: readonly string[];
  /** Where each object comes from, by its key, for errors. */
  readonly sources?: Readonly<Record<string, string>>;
  /** Where release 0.2.0 kept Helm's records of these objects. */
  readonly helmNamespace?: string;
  /** The end of those releases' names. */
  readonly helmSuffix?: string;
}

const type: blocks.BlockType = {
  name: "ovhkube",
  layout: {
    endpoint: true,
    profile: true,
    applicationKey: true,
    applicationSecret: true,
    consumerKey: true,
    clientId: true,
    clientSecret: true,
    accessToken: true,
    userAgentExtra: true,
    httpHeaders: true,
    apiRateLimit: true,
    settleTime: true,
    importKubeconfig: true,
    kubernetes: {
      host: true,
      clusterCaCertificate: true,
      clientCertificate: true,
      clientKey: true,
      token: true,
      exec: { apiVersion: true, command: true, args: true, env: true },
      proxyUrl: true,
      tlsServerName: true,
      configPath: true,
      configContext: true,
    },
    manifests: { name: true, objects: true, sources: true, helmNamespace: true, helmSuffix: true },
  },
};

/** `ovhkube`: Manages OVHcloud Managed Kubernetes clusters and keeps their credentials current. */
export class OvhKubeProviderBinding extends blocks.ProviderBlock {
  constructor(scope: Construct, id: string, config: OvhKubeProviderProps) {
    super(scope, id, type, config);
  }
}
