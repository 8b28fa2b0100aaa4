import { familyOf } from "../kinds";
import { type Identity, keyOf, type LiveEntry, type Subject } from "../model";
import { roleOf } from "./access";
import { listOf } from "../fields";

const NAMESPACE = "kube-system";
/** Cilium also has roles in a namespace of its own. */
const BINDING_NAMESPACES = [NAMESPACE, "cilium-secrets"];

/** From OVH's guides, the Pods that its users have listed, and the names in those projects' own manifests. */
const ADD_ONS = [
  ...["canal", "calico", "flannel", "cilium", "hubble", "clustermesh-apiserver", "kube-proxy", "coredns", "kube-dns"],
  ...["metrics-server", "aggregated-metrics-reader", "v1beta1\\.metrics\\.k8s\\.io"],
  ...["ovh", "ovhcloud", "konnectivity", "wormhole", "csi-cinder", "cinder-csi"],
];
const NAME = new RegExp(`^(system:)?(${ADD_ONS.join("|")})($|[:-])`);

function isNamedSo({ namespace, name }: Identity): boolean {
  return (namespace ?? NAMESPACE) === NAMESPACE && NAME.test(name);
}

/** A binding that gives rights to anyone else is never taken for an add-on's, whatever it is called. */
function isAddOnBinding(binding: LiveEntry): boolean {
  const subjects: Subject[] = binding.content.subjects ?? [];
  const isInPlace = BINDING_NAMESPACES.includes(binding.namespace ?? NAMESPACE);
  return isInPlace && subjects.every(isNamedSo) && (subjects.length > 0 || isNamedSo(binding));
}

/** The keys of the entries that look like OVH's add-ons. Anyone can choose such a name, so this explains nothing. */
export function addOnsAmong(entries: LiveEntry[]): Set<string> {
  const found = entries.flatMap((entry): Identity[] => {
    switch (familyOf(entry)) {
      case "binding":
        return isAddOnBinding(entry) ? [entry, roleOf(entry)] : [];
      case "secret":
        // Kubernetes made such a Secret for each account until 1.24.
        return /-token-\w{5}$/.test(entry.name) &&
          isNamedSo(entry) &&
          listOf<string>(entry.content.tokenOf).every((name) => NAME.test(name))
          ? [entry]
          : [];
      case "certificate":
      case "setting":
      case "release":
        return [];
      default:
        return isNamedSo(entry) ? [entry] : [];
    }
  });
  return new Set(found.map(keyOf));
}
