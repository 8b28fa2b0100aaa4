import * as path from "node:path";
import { findProgram } from "../../lib/emulator/tools/programs";

/** cdktf runs `terraform version` when it validates a stack, and a new machine has Terraform only in our cache. */
export default async function putTerraformOnPath() {
  process.env.PATH = [process.env.PATH, path.dirname(await findProgram("terraform"))].join(path.delimiter);
}
