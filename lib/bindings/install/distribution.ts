import { readFileSync } from "node:fs";
import { getAsset, isSea } from "node:sea";
import { EXECUTABLE, packProvider } from "./archive";
import { type Bundle, MODULE_FILE, type ModuleFiles, shippedBundle, shippedModule } from "./bundle";

/** The asset of the standalone executable that holds the package's version. */
export const VERSION_ASSET = "version";

/** What `install-provider` installs. */
export interface Distribution {
  readonly provider: Bundle;
  readonly module: ModuleFiles;
}

export function currentDistribution(): Distribution {
  if (!isSea()) return { provider: shippedBundle(), module: shippedModule() };
  // The standalone executable is its own provider. Compressing it would add seconds to every installation.
  const files = { [EXECUTABLE]: readFileSync(process.execPath) };
  const provider = packProvider(files, getAsset(VERSION_ASSET, "utf8"), { compress: false });
  return {
    provider: { ...provider, platforms: [currentPlatform().join("_")] },
    module: JSON.parse(getAsset(MODULE_FILE, "utf8")),
  };
}

/** This machine's system and architecture, as Terraform names them. */
export function currentPlatform(): [string, string] {
  return [process.platform, process.arch === "x64" ? "amd64" : process.arch];
}
