import { TerraformStack, Token } from "cdktf";
import { IConstruct } from "constructs";
import { constructError } from "../../core/errors";
import { Account, withoutLogins } from "../formats/accounts";
import { PlanCheck } from "../../core/check-props";
import { json } from "./expressions";
import { RevisionOptions } from "./fingerprint";

/** What `NutanixCredentials` gives to the constructs that deliver it. */
export interface CredentialSource extends RevisionOptions {
  readonly owner: IConstruct;
  /** Names the file or the construct in messages. */
  readonly origin: string;
  /** For checks only: a file's real values are here, and must not reach Terraform. */
  readonly declared: readonly Account[];
  /** What Terraform gets. */
  readonly accounts: readonly Account[];
  readonly checks: readonly PlanCheck[];
}

export interface Rendered<T> extends RevisionOptions {
  readonly content: T;
}

/** The credentials in one consumer's format, with the revision options that go with them. */
export function render<T>(
  consumer: IConstruct,
  source: CredentialSource,
  format: (accounts: readonly Account[]) => T,
): Rendered<T> {
  const { revision, revisionKey } = source;
  const hasTokens = Token.isUnresolved(json([source.declared, revisionKey]));
  if (hasTokens && TerraformStack.of(consumer) !== TerraformStack.of(source.owner)) {
    throw constructError(
      consumer,
      `the credentials ${source.owner.node.path} take a variable of another stack, which would copy it into that ` +
        "stack's state as an output. Declare the variable and the credentials in this stack too.",
    );
  }
  const content = format(source.accounts);
  if (revision === undefined) return { content, revisionKey };
  // A revision stands in for the logins alone, so a new endpoint still arrives without one.
  return { content, revision: json([revision, format(withoutLogins(source.accounts))]) };
}
