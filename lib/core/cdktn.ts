// An app may take its stacks from cdktn, the fork of cdktf, while this package and the prebuilt providers use cdktf.
import * as cdktf from "cdktf";

type Framework = Pick<typeof cdktf, "Aspects" | "TerraformStack">;

/** The copy of the framework that `stack` comes from, unless it cannot be found. */
export function frameworkOf(stack: cdktf.TerraformStack): Framework | undefined {
  const owns = (framework: Framework | undefined): boolean => !!framework && stack instanceof framework.TerraformStack;
  if (owns(cdktf)) return cdktf;
  const fork = installedFork();
  return owns(fork) ? fork : undefined;
}

function installedFork(): Framework | undefined {
  let file: string;
  try {
    file = require.resolve("cdktn", { paths: [__dirname, process.cwd()] });
  } catch {
    return undefined;
  }
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- it is no dependency, and the app has loaded it
  return require(file) as Framework;
}

/** At synth, a cdktn stack calls a method on each element that cdktf's elements lack. They have nothing to do in it. */
export function supportCdktnStack(stack: cdktf.TerraformStack): void {
  if (stack instanceof cdktf.TerraformStack) return;
  const element = cdktf.TerraformElement.prototype as { _resetResolveDiscoveredProviderFeatureUsage?: () => void };
  element._resetResolveDiscoveredProviderFeatureUsage ??= () => undefined;
}
