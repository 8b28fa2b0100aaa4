import { type Bundle, shippedBundle } from "./bundle";
import { LockFile } from "./lock-file";
import { PROVIDER_SOURCE, writeMirror } from "./mirror";

export { PROVIDER_SOURCE };

/** The version of the provider that ships in this package. Each build has its own. */
export function providerVersion(): string {
  return shippedBundle().version;
}

/** Installs the provider for Terraform runs in `directory`, in place of any other build. */
export function installProvider(directory: string, bundle: Bundle = shippedBundle()): void {
  const lockFile = new LockFile(directory);
  writeMirror(directory, bundle);
  lockFile.pin(PROVIDER_SOURCE, bundle.version, bundle.checksum);
  lockFile.save();
}
