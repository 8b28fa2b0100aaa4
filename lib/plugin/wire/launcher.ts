// The file of the npm package's provider that Terraform starts. The provider itself is bundled apart.
import { createRequire } from "node:module";
import { launch, type Provider } from "./launch";

launch(() => createRequire(__filename)("./provider.cjs") as Provider);
