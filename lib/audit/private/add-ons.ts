import { familyOf } from "../kinds";
import { type Identity, keyOf, type LiveEntry, type Subject } from "../model";
import { roleOf } from "./rbac-index";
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

function hasAddOnName({ namespace, name }: Identity): boolean {
  return (namespace ?? NAMESPACE) === NAMESPACE && NAME.test(name);
}

/** A binding that gives rights to anyone else is never taken for an add-on's, whatever it is called. */
function isAddOnBinding(binding: LiveEntry): boolean {
  const subjects: Subject[] = binding.content.subjects ?? [];
  const isInPlace = BINDING_NAMESPACES.includes(binding.namespace ?? NAMESPACE);
  const isForAddOns = subjects.length > 0 ? subjects.every(hasAddOnName) : hasAddOnName(binding);
  return isInPlace && isForAddOns;
}

/** Kubernetes made such a Secret for each account until 1.24. */
function isAddOnToken(secret: LiveEntry): boolean {
  const hasGeneratedName = /-token-\w{5}$/.test(secret.name) && hasAddOnName(secret);
  return hasGeneratedName && listOf<string>(secret.content.tokenOf).every((name) => NAME.test(name));
}

/** The keys of the entries that look like OVH's add-ons. Anyone can choose such a name, so this explains nothing. */
export function addOnsAmong(entries: LiveEntry[]): Set<string> {
  const found = entries.flatMap((entry): Identity[] => {
    switch (familyOf(entry)) {
      case "binding":
        return isAddOnBinding(entry) ? [entry, roleOf(entry)] : [];
      case "secret":
        return isAddOnToken(entry) ? [entry] : [];
      case "certificate":
      case "setting":
      case "release":
        return [];
      default:
        return hasAddOnName(entry) ? [entry] : [];
    }
  });
  return new Set(found.map(keyOf));
}
