import { each, matching, notBlank, oneOf, wholeNumber } from "../../../rules/checks";
import {
  Attribute,
  Attributes,
  bool,
  chosen,
  nullable,
  number,
  object,
  set,
  StateOf,
  string,
} from "../../../plugin/schema";

type Setting<T> = Attribute<T | null, T | null>;

const group = <A extends Attributes>(description: string, attributes: A): Setting<StateOf<A>> =>
  chosen(nullable(object(attributes)), description);

const enabled = (what: string): Setting<boolean> => chosen(nullable(bool), `Whether ${what} runs.`);

const DURATION = /^P(?:([\d.]+)D)?(?:T(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?)?$/;

/** NaN for what is no ISO 8601 duration of fixed length. */
function secondsIn(duration: string): number {
  const parts = DURATION.exec(duration)?.slice(1);
  return parts?.reduce((sum, part = "0", index) => sum + Number(part) * [86_400, 3_600, 60, 1][index], 0) ?? NaN;
}

const period = (description: string): Setting<string> =>
  chosen(nullable(string), `${description}, such as \`PT60S\`.`, {
    check: matching(/^P[\dT][\d.TDHMS]+$/, 'give an ISO 8601 duration, such as "PT60S"'),
    // OVH respells them: PT0S reads back as P0D.
    fulfils: (actual, configured) => actual === configured || secondsIn(actual) === secondsIn(configured),
  });

const syncPeriods = {
  min_sync_period: period("The least time between two refreshes of the rules"),
  sync_period: period("The most time between two refreshes of the rules"),
};

const amounts = {
  cpu: chosen(nullable(string), "Such as `500m`."),
  memory: chosen(nullable(string), "Such as `256Mi`."),
};
const resources = { limits: group("Upper bounds.", amounts), requests: group("Reservations.", amounts) };

export const customization = {
  customization_apiserver: group("API server settings.", {
    admissionplugins: group("Admission plugins.", {
      enabled: chosen(nullable(set(string)), "Plugins to turn on.", {
        check: each(notBlank),
        // OVH adds the plugins that are on by default.
        fulfils: (actual, configured) => configured.every((plugin) => actual.includes(plugin)),
      }),
      disabled: chosen(nullable(set(string)), "Plugins to turn off. Default: none.", { check: each(notBlank) }),
    }),
  }),
  customization_kube_proxy: group("kube-proxy settings. Default: kube-proxy's own.", {
    iptables: group("Settings for the `iptables` mode.", syncPeriods),
    ipvs: group("Settings for the `ipvs` mode.", {
      ...syncPeriods,
      scheduler: chosen(nullable(string), "`rr`, `lc`, `dh`, `sh`, `sed` or `nq`.", {
        check: oneOf("rr", "lc", "dh", "sh", "sed", "nq"),
      }),
      tcp_timeout: period("How long an idle TCP session lasts"),
      tcp_fin_timeout: period("How long a TCP session lasts after a FIN"),
      udp_timeout: period("How long a UDP flow lasts"),
    }),
  }),
  customization_cilium: group("Cilium settings. What is omitted stays as it is.", {
    cluster_id: chosen(nullable(number), "This cluster's number in a mesh.", { check: wholeNumber }),
    cluster_mesh: group("Cluster Mesh.", {
      enabled: enabled("Cluster Mesh"),
      api_server: group("How the mesh's API server is exposed.", {
        node_port: chosen(nullable(number), "Its node port.", { check: wholeNumber }),
        service_type: chosen(nullable(string), "`LoadBalancer` or `NodePort`.", {
          check: oneOf("LoadBalancer", "NodePort"),
        }),
      }),
    }),
    hubble: group("Hubble.", {
      enabled: enabled("Hubble"),
      relay: group("Hubble Relay.", { enabled: enabled("the relay") }),
      ui: group("Hubble UI.", {
        enabled: enabled("the UI"),
        backend_resources: group("The back end's resources.", resources),
        frontend_resources: group("The front end's resources.", resources),
      }),
    }),
  }),
};
