import {
  bool,
  computed,
  defaulted,
  list,
  map,
  nullable,
  number,
  object,
  optional,
  required,
  StateOf,
  string,
} from "../../../plugin/schema";

const secret = { sensitive: true };

export const attributes = {
  name: required(string, "Tells this resource from the others in the provider's `manifests`."),
  objects: optional(map(string), "Each value is one object, as JSON. Its key only labels it in plans."),
  secrets: optional(map(string), "The same for Secrets, which plans must not show.", secret),
  owner: defaulted(
    string,
    "terraform",
    "Marks the objects as this configuration's. Give each configuration that shares a cluster its own.",
    {
      check: (owner) => (/^[\w.-]{1,63}$/.test(owner) ? undefined : "must be 1 to 63 letters, digits, dots or hyphens"),
    },
  ),
  wait: defaulted(bool, true, "Whether to wait until objects are ready, and until deleted ones are gone."),
  timeout_seconds: defaulted(number, 300, "How long each wait may take.", {
    check: (seconds) => (seconds > 0 ? undefined : "must be more than 0"),
  }),
  take_ownership: defaulted(bool, false, "Whether to take over objects that already exist."),
  delete_crds: defaulted(bool, false, "Whether to delete a CRD that leaves, and with it every object of its kind."),
  delete_namespaces: defaulted(
    bool,
    false,
    "Whether to delete a namespace that leaves, and with it all that it holds.",
  ),
  restore_after: optional(string, "A change makes the apply check every object. Give a value that a wipe changes."),
  resumable: optional(
    bool,
    "Report a failed creation in `failure`, so that Terraform does not taint the resource. Pair it with a " +
      "postcondition on `self.failure == null`, as the construct does.",
  ),
  failure: computed(nullable(string), "Why a resumable creation has just failed."),
  drift: computed(
    map(string),
    "The objects that refresh found to differ from the code, and how. An apply repairs them.",
  ),
  secret_fields: computed(
    map(string),
    "The fields of each Secret, each with a count that rises when its value changes.",
  ),
  inventory: computed(string, "The provider's record of what it applied. It is sensitive only to keep plans short.", {
    sensitive: true,
    volatile: true,
  }),
};

export type ManifestsState = StateOf<typeof attributes>;

const exec = {
  api_version: required(string, "The version of the plugin's protocol."),
  command: required(string, "The program."),
  args: optional(list(string), "Its arguments."),
  env: optional(map(string), "Variables to add to its environment.", secret),
};

const kubernetes = {
  host: optional(string, "The API server's URL. It takes the place of the one in `config_path`."),
  cluster_ca_certificate: optional(string, "The CA certificate, as PEM."),
  client_certificate: optional(string, "A client certificate, as PEM."),
  client_key: optional(string, "Its key, as PEM.", secret),
  token: optional(string, "A bearer token.", secret),
  exec: optional(object(exec), "A program that prints a credential."),
  proxy_url: optional(string, "An `http://`, `https://` or `socks5://` proxy."),
  tls_server_name: optional(string, "The name to expect in the server's certificate."),
  config_path: optional(string, "A kubeconfig, in place of the other settings. There is no default."),
  config_context: optional(string, "The context in that file. Default: its current one."),
};

const declaration = {
  name: required(string, "The resource's `name`."),
  objects: required(list(string), "Its objects, as in `Deployment.apps web/api`. A `*` stands for any text."),
  sources: optional(map(string), "Where each object comes from, by its key, for errors."),
  helm_namespace: optional(string, "Where release 0.2.0 kept Helm's records of these objects."),
  helm_suffix: optional(string, "The end of those releases' names."),
};

export type KubernetesSettings = StateOf<typeof kubernetes>;
export type Declaration = StateOf<typeof declaration>;

/** The provider's arguments that `ovhkube_manifests` uses. */
export const providerAttributes = {
  kubernetes: optional(
    object(kubernetes),
    "The cluster for `ovhkube_manifests`. A configuration that has it serves nothing else, and reads no OVH settings.",
  ),
  manifests: optional(
    list(object(declaration)),
    "What each `ovhkube_manifests` declares. An object that moves from one to another is then not deleted.",
  ),
};
