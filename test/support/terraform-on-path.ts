import * as path from "node:path";
import { findProgram } from "../../lib/emulator/tools/programs";

/** An older Terraform on PATH is passed over, so that every machine tests what a new one fetches. */
const terraformFolder = async () => path.dirname(await findProgram("terraform", { minimumVersion: "1.14" }));

/** Puts that Terraform first on PATH, where `findProgram`, cdktf and the command all look. */
export default async function putTerraformOnPath() {
  process.env.PATH = [await terraformFolder(), process.env.PATH].join(path.delimiter);
}

// .ci/run gives the demo the same one.
if (require.main === module) void terraformFolder().then(console.log);
