import type { SecretV1 } from "@cdktf/provider-kubernetes/lib/secret-v1";
import { DataResource, Fn, Token } from "cdktf";
import { Construct } from "constructs";
import { prebuilt } from "../../bindings/prebuilt";
import { constructError } from "../../core/errors";
import { addressOf } from "../../core/references";

/** The TokenRequest API's own bounds. */
const MIN_LIFETIME_SECONDS = 600;
const MAX_LIFETIME_SECONDS = 2 ** 32;

export interface ExpiringTokenProps {
  readonly account: { readonly name: string; readonly namespace: string };
  /** The API server honours the token only while this Secret exists, which is what makes it revocable. */
  readonly boundSecret: SecretV1;
  readonly lifetimeSeconds: number;
  readonly renewAfterSeconds?: number;
}

/** A Terraform expression for an RFC 3339 UTC time as seconds since a fixed day. Terraform has no such function. */
export function secondsExpression(timestamp: string): string {
  const part = (format: string): string => `tonumber(formatdate("${format}", ${timestamp}))`;
  // Years start in March, so that the leap day comes last.
  const year = `(${part("YYYY")} - (${part("M")} < 3 ? 1 : 0))`;
  const month = `((${part("M")} + 9) % 12)`;
  const leapDays = `floor(${year} / 4) - floor(${year} / 100) + floor(${year} / 400)`;
  const days = `365 * ${year} + ${leapDays} + floor((153 * ${month} + 2) / 5) + ${part("D")}`;
  return `((${days}) * 86400 + ${part("h")} * 3600 + ${part("m")} * 60 + ${part("s")})`;
}

/**
 * Requests a token that expires. The Kubernetes provider would keep it in state for ever, and a resource cannot read
 * its own age. So time since the first issue is cut into periods, and the first apply in each gets a new token.
 */
export function expiringToken(scope: Construct, props: ExpiringTokenProps): { token: string; expiresAt: string } {
  const { boundSecret, lifetimeSeconds, renewAfterSeconds = Math.floor(lifetimeSeconds / 2) } = props;
  checkSeconds(scope, "tokenLifetimeSeconds", lifetimeSeconds, MIN_LIFETIME_SECONDS, MAX_LIFETIME_SECONDS);
  checkSeconds(scope, "renewAfterSeconds", renewAfterSeconds, 1, lifetimeSeconds - 1);

  // Neither may refer to the cluster or its contents. Terraform orders deletions within one provider without looking
  // for cycles, so a terraform_data between a reset and a Kubernetes resource makes some plans fail with one.
  const start = new DataResource(scope, "start", {
    input: { time: "${plantimestamp()}" },
    lifecycle: { ignoreChanges: ["input"] },
  });
  const elapsed = `${secondsExpression("plantimestamp()")} - ${secondsExpression(`${addressOf(start)}.input.time`)}`;
  const issue = new DataResource(scope, "issue", {
    triggersReplace: { period: `\${floor((${elapsed}) / ${renewAfterSeconds})}`, lifetimeSeconds, renewAfterSeconds },
  });

  const request = new prebuilt.TokenRequestV1(scope, "request", {
    provider: boundSecret.provider,
    metadata: props.account,
    spec: {
      expirationSeconds: lifetimeSeconds,
      boundObjectRef: {
        apiVersion: "v1",
        kind: "Secret",
        name: boundSecret.metadata.name,
        uid: boundSecret.metadata.uid,
      },
    },
    // The old token leaves state before `issue` is replaced, so an interrupted apply cannot lose the renewal.
    dependsOn: [issue],
    lifecycle: {
      replaceTriggeredBy: [`${addressOf(issue)}.id`],
      postcondition: [
        {
          condition: `\${self.spec[0].expiration_seconds == ${lifetimeSeconds}}`,
          errorMessage:
            "The API server limits tokens to ${self.spec[0].expiration_seconds} seconds. Lower tokenLifetimeSeconds.",
        },
      ],
    },
  });
  return { token: request.token, expiresAt: expiryOf(request.token) };
}

/** The `exp` claim of a JSON web token, as an RFC 3339 time. */
function expiryOf(token: string): string {
  const payload = Fn.replace(Fn.replace(Fn.element(Fn.split(".", token), 1), "-", "+"), "_", "/");
  // Of the three added characters, keep as many as complete the last group of four.
  const padded = Fn.regex("^(?:....)*", Fn.join("", [payload, "==="]));
  const seconds = Fn.lookup(Fn.jsondecode(Fn.base64decode(padded)), "exp");
  return Token.asString(Fn.nonsensitive(Fn.timeadd("1970-01-01T00:00:00Z", Fn.format("%ds", [seconds]))));
}

function checkSeconds(scope: Construct, prop: string, value: number, min: number, max: number): void {
  if (Number.isInteger(value) && value >= min && value <= max) return;
  const received = Token.isUnresolved(value) ? "a token" : value;
  throw constructError(scope, `${prop} must be a whole number from ${min} to ${max}, but is ${received}.`);
}
