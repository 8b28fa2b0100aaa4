import * as path from "node:path";
import { findProgram } from "../../lib/emulator/tools/programs";

/** An older Terraform on PATH is passed over, so that every machine tests what a new one fetches. */
export const CURRENT_TERRAFORM = "1.14";

/** Puts that Terraform first on PATH, where `findProgram`, cdktf and the command all look. */
export default async function putTerraformOnPath() {
  const terraform = await findProgram("terraform", { minimumVersion: CURRENT_TERRAFORM });
  process.env.PATH = [path.dirname(terraform), process.env.PATH].join(path.delimiter);
}
