// Puts the types of each further entry point in one file. Apart, they lead to internal ones that name the bundled libraries.
import { join } from "node:path";
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";

/** Writes to `file` all the declarations that `entryPoint` needs, in the compiled package at `root`. */
export function rollUpTypes(root: string, entryPoint: string, file: string): void {
  const mainEntryPointFilePath = join(root, entryPoint);
  const compilerOptions = { module: "node16", target: "es2022", types: ["node"], skipLibCheck: true };
  const configuration = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(root, "package.json"),
    configObject: {
      projectFolder: root,
      mainEntryPointFilePath,
      compiler: { overrideTsconfig: { compilerOptions, files: [mainEntryPointFilePath] } },
      dtsRollup: { enabled: true, untrimmedFilePath: file },
      tsdocMetadata: { enabled: false },
      newlineKind: "lf",
    },
  });
  const { succeeded } = Extractor.invoke(configuration, {
    localBuild: true,
    messageCallback: (message) => void (message.handled = message.logLevel === "info"),
  });
  if (!succeeded) throw new Error(`Cannot roll up the types of ${entryPoint}.`);
}

if (require.main === module) {
  const root = join(__dirname, "..");
  for (const file of ["dist/emulator/index.d.ts", "dist/operations/index.d.ts"])
    rollUpTypes(root, file, join(root, file));
}
