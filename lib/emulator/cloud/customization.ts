import type { Behaviour } from "../behaviour";
import { admissionPlugins } from "./catalogue";
import { demand } from "./refusal";
import type { Customization } from "./schemas";

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function merge(current: unknown, change: unknown): unknown {
  if (!isObject(current) || !isObject(change)) return change;
  const changed = Object.entries(change).map(([key, value]) => [key, merge(current[key], value)]);
  return { ...current, ...Object.fromEntries(changed) };
}

/** Returns `current` with `change` laid over it. A null clears a setting, and the plugin lists go as a pair. */
export function customize(current: Customization, change: Customization): Customization {
  const { enabled, disabled } = change.apiServer?.admissionPlugins ?? {};
  demand(!disabled?.includes("NodeRestriction"), "The admission plugin NodeRestriction cannot be disabled");
  demand(!enabled?.some((plugin) => disabled?.includes(plugin)), "An admission plugin is both enabled and disabled");
  return { ...(merge(current, change) as Customization), ...(change.apiServer && { apiServer: change.apiServer }) };
}

export function enabledPlugins({ apiServer }: Customization): string[] {
  return admissionPlugins.filter((plugin) => !apiServer?.admissionPlugins?.disabled?.includes(plugin));
}

/** The customization as OVH reads it back: with its defaults filled in. */
export function describeCustomization(customization: Customization, behaviour: Behaviour): object {
  const { apiServer, kubeProxy, cilium } = customization;
  const unset = behaviour.unsetKubeProxy === "empty" ? { iptables: {}, ipvs: {} } : null;
  const respell = (settings: object | null | undefined): object =>
    Object.fromEntries(
      Object.entries(settings ?? {}).map(([name, value]) => [name, value === "PT0S" ? behaviour.zeroDuration : value]),
    );
  return {
    apiServer: {
      admissionPlugins: {
        enabled: enabledPlugins(customization),
        disabled: apiServer?.admissionPlugins?.disabled ?? [],
      },
    },
    kubeProxy: kubeProxy ? { iptables: respell(kubeProxy.iptables), ipvs: respell(kubeProxy.ipvs) } : unset,
    ...(cilium && { cilium }),
  };
}
