import * as fs from "node:fs";
import * as path from "node:path";
import { Command, InvalidArgumentError } from "commander";
import writeFileAtomic from "write-file-atomic";
import { stringify } from "yaml";
import { openShiftCredentials, SecretReference } from "../nutanix/formats/accounts";
import { readCredentialsFile } from "../nutanix/formats/credentials-file";
import { checkDistinct, readRequestsDirectory } from "../openshift/requests";
import { goJson } from "../rules/text";

interface SharedSecretsOptions {
  readonly credentialsRequestsDir: string;
  readonly credentialsSourceFilepath?: string;
  readonly outputDir?: string;
  readonly enableTechPreview?: boolean;
}

export function nutanixCommand(): Command {
  const nutanix = new Command("nutanix").description("make OpenShift's Nutanix credentials before a cluster exists");
  nutanix
    .command("create-shared-secrets")
    .description("write a Secret manifest for each Nutanix CredentialsRequest, as ccoctl does")
    .requiredOption("--credentials-requests-dir <directory>", "directory of CredentialsRequest files")
    .option(
      "--credentials-source-filepath <path>",
      "credentials file, or its directory (default: ~/.nutanix/credentials)",
    )
    .option("--output-dir <directory>", "where to put manifests/ (default: the current directory)")
    .option("--enable-tech-preview [boolean]", "include requests marked as tech preview", parseBoolean)
    .action(createSharedSecrets);
  return nutanix;
}

/** Scripts written for ccoctl may say `--enable-tech-preview=false`. */
function parseBoolean(text: string): boolean {
  if (!/^(t|true|1|f|false|0)$/i.test(text)) throw new InvalidArgumentError("Give true or false.");
  return /^[t1]/i.test(text);
}

function createSharedSecrets(options: SharedSecretsOptions): void {
  const { accounts } = readCredentialsFile(options.credentialsSourceFilepath || undefined);
  const { requests, skipped } = readRequestsDirectory(options.credentialsRequestsDir, options.enableTechPreview);
  checkDistinct(requests, (secret) => `the file ${fileName(secret)}`);

  const directory = path.resolve(options.outputDir ?? "", "manifests");
  const credentials = Buffer.from(goJson(openShiftCredentials(accounts))).toString("base64");
  const files = requests.map(({ secretRef }) => ({
    file: path.join(directory, fileName(secretRef)),
    text: secretManifest(secretRef, credentials),
  }));
  checkDestination(
    directory,
    files.map(({ file }) => file),
  );

  for (const { message } of skipped) console.error(message);
  fs.mkdirSync(directory, { recursive: true, mode: 0o700 });
  for (const { file, text } of files) {
    writeFileAtomic.sync(file, text, { mode: 0o600 });
    console.error(`Saved credentials configuration to: ${file}`);
  }
}

function fileName({ namespace, name }: SecretReference): string {
  return `${namespace}-${name}-credentials.yaml`;
}

function secretManifest({ name, namespace }: SecretReference, credentials: string): string {
  const secret = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name, namespace },
    type: "Opaque",
    data: { credentials },
  };
  // Kubernetes reads YAML 1.1, and ccoctl ends the file without a newline.
  return stringify(secret, { version: "1.1" }).trimEnd();
}

/** The longest file name that common file systems take, less room for the suffix of an atomic write. */
const MAX_FILE_NAME_LENGTH = 240;

function checkDestination(directory: string, files: string[]): void {
  const output = path.dirname(directory);
  const parent = path.dirname(output);
  if (!fs.existsSync(parent)) throw new Error(`${parent} does not exist. Create it, or change --output-dir.`);
  for (const folder of [parent, output, directory].filter(fs.existsSync)) {
    if (!fs.statSync(folder).isDirectory())
      throw new Error(`${folder} is no directory. Move it, or change --output-dir.`);
  }
  for (const file of files) {
    if (path.basename(file).length > MAX_FILE_NAME_LENGTH) {
      throw new Error(
        `${file} has a name of over ${MAX_FILE_NAME_LENGTH} characters. Shorten the request's secretRef.`,
      );
    }
    if (fs.statSync(file, { throwIfNoEntry: false })?.isDirectory())
      throw new Error(`${file} is a directory. Move it.`);
  }
}
