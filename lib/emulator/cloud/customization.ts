import type { Behaviour } from "../behaviour";
import { admissionPlugins } from "./catalogue";
import { demand } from "./refusal";
import type { Customization } from "./schemas";

/** Returns `current` with each section that `change` names replaced whole. */
export function customize(current: Customization, change: Customization): Customization {
  const { enabled, disabled } = change.apiServer?.admissionPlugins ?? {};
  demand(!disabled?.includes("NodeRestriction"), "The admission plugin NodeRestriction cannot be disabled");
  demand(!enabled?.some((plugin) => disabled?.includes(plugin)), "An admission plugin is both enabled and disabled");
  return { ...current, ...change };
}

export function enabledPlugins({ apiServer }: Customization): string[] {
  return admissionPlugins.filter((plugin) => !apiServer?.admissionPlugins?.disabled?.includes(plugin));
}

function spelling(value: unknown, { zeroDuration, wholeMinutes }: Behaviour): unknown {
  const seconds = Number(/^PT(\d+)S$/.exec(String(value))?.[1]);
  if (seconds === 0) return zeroDuration;
  return seconds % 60 === 0 && wholeMinutes === "respelled" ? `PT${seconds / 60}M` : value;
}

/** The customization as OVH reads it back: with its defaults filled in. */
export function describeCustomization(customization: Customization, behaviour: Behaviour): object {
  const { apiServer, kubeProxy, cilium } = customization;
  const unset = behaviour.unsetKubeProxy === "empty" ? { iptables: {}, ipvs: {} } : null;
  const respell = (settings: object | null | undefined): object =>
    Object.fromEntries(Object.entries(settings ?? {}).map(([name, value]) => [name, spelling(value, behaviour)]));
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
