import * as path from "node:path";
import { App, TerraformAsset, TerraformModule, TerraformProvider } from "cdktf";
import { IConstruct } from "constructs";

/** cdktf has no test for this class that works across copies of the package. */
export function isModule(construct: IConstruct): construct is TerraformModule {
  return "source" in construct && "addProvider" in construct;
}

export function providersGivenTo(module: TerraformModule): TerraformProvider[] {
  return (module.providers ?? []).map((given) => ("moduleAlias" in given ? given.provider : given));
}

/** Where a module's files are at synth, or nothing if Terraform has yet to download them. */
export function folderOf({ source, cdktfStack: stack }: TerraformModule): string | undefined {
  if (!isLocalSource(source)) return undefined;
  // cdktf has already pointed `source` at a copy in the stack's folder, which it makes only after the aspects have run.
  const asset = stack.node.tryFindChild("__cdktf_module_asset")?.node.tryFindChild("asset") as TerraformAsset;
  if (asset && source.startsWith(`./${asset.path}`)) {
    return path.join(asset["sourcePath"], path.relative(asset.path, source));
  }
  return path.resolve(App.of(stack).outdir, "stacks", stack.node.id, source);
}

export function isLocalSource(source: string): boolean {
  return /^\.\.?\//.test(source) || path.isAbsolute(source);
}
