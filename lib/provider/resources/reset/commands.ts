import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { shellAddress, shellWord } from "../../../rules/shell";
import { ResetKind } from "../../../ovh/operations/reset-kinds";

/** Commands about one reset, to paste in the project's folder. Terraform does not wrap a line that is indented. */
export class Commands {
  private readonly address: string;

  constructor(
    private readonly kind: ResetKind,
    private readonly guardKey: string | null | undefined,
  ) {
    this.address = guardKey ? shellAddress(guardKey) : "<its address>";
  }

  public get askAnew(): string {
    const taint = this.terraform("taint");
    const stack = stackFolder();
    if (!stack || !this.guardKey) return `To ask for a ${this.kind.noun}, run this and then deploy:\n\n${taint}`;
    const command = `npx kubecreds ${this.kind.destructive ? "reset" : "rotate"} ${this.address}`;
    return (
      `To ask for a ${this.kind.noun}, run:\n\n  ${command} --stack ${shellWord(basename(stack))}\n\n` +
      `Or run this and then deploy:\n\n${taint}`
    );
  }

  public get untaint(): string {
    return this.terraform("untaint");
  }

  public get forget(): string {
    return this.terraform("state rm");
  }

  private terraform(command: string): string {
    const stack = stackFolder();
    const engine = shellWord(process.env.TERRAFORM_BINARY_NAME || "terraform");
    return `  ${engine}${stack ? ` -chdir=${shellWord(stack)}` : ""} ${command} ${this.address}`;
  }
}

/** Terraform runs a provider in its own folder. A relative path still works when it is copied from the log of a CI job. */
function stackFolder(): string | undefined {
  if (!existsSync("cdk.tf.json")) return undefined;
  const folder = process.cwd();
  return basename(dirname(dirname(folder))) === "cdktf.out" ? `cdktf.out/stacks/${basename(folder)}` : folder;
}
