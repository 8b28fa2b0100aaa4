import { createHash, randomBytes } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { Behaviour } from "../behaviour";
import { reportedReplies } from "../cloud/reported-replies";
import { ApiError, type Answer } from "./errors";

/** The credentials that an emulator accepts, made anew for each. */
export interface Credentials {
  readonly accessToken: string;
  readonly applicationKey: string;
  readonly applicationSecret: string;
  readonly consumerKey: string;
  readonly clientId: string;
  readonly clientSecret: string;
}

/** How a caller proved who it is. */
export type AuthenticationMode = "accessToken" | "oauth2" | "applicationKey";

function secret(): string {
  return randomBytes(16).toString("hex");
}

/** Checks signatures and tokens against a clock of its own. */
export class Authentication {
  readonly credentials: Credentials = {
    accessToken: secret(),
    applicationKey: secret(),
    applicationSecret: secret(),
    consumerKey: secret(),
    clientId: secret(),
    clientSecret: secret(),
  };
  clockDriftSeconds = 0;
  tokenLifetimeSeconds = 3599;
  private readonly tokenExpiries = new Map<string, number>();

  constructor(private readonly behaviour: Behaviour) {}

  time(): number {
    return Math.floor(Date.now() / 1000) + this.clockDriftSeconds;
  }

  expireTokens(): void {
    this.tokenExpiries.clear();
  }

  badToken(): ApiError {
    return new ApiError(this.behaviour.badTokenStatus, "The access token is invalid or has expired");
  }

  verify(request: IncomingMessage, body: Buffer): AuthenticationMode {
    const token = request.headers.authorization?.match(/^Bearer (.*)$/i)?.[1];
    if (token === this.credentials.accessToken) return "accessToken";
    if (token !== undefined) {
      if ((this.tokenExpiries.get(token) ?? 0) <= Date.now()) throw this.badToken();
      return "oauth2";
    }
    this.verifySignature(request, body);
    return "applicationKey";
  }

  /** The OAuth2 client-credentials grant, whose errors have OAuth2's shape and not OVH's. */
  issueToken(request: IncomingMessage, body: Buffer): Answer {
    const form = new URLSearchParams(body.toString());
    const basic = request.headers.authorization?.match(/^Basic (.*)$/i)?.[1];
    const inForm = this.behaviour.oauthClientAuthentication === "basicOrForm" && !basic;
    const client = inForm
      ? `${form.get("client_id")}:${form.get("client_secret")}`
      : Buffer.from(basic ?? "", "base64").toString();
    const refuse = (status: number, error: string, description: string): Answer => ({
      status,
      body: { error, error_description: description },
    });
    if (client !== `${this.credentials.clientId}:${this.credentials.clientSecret}`) {
      return refuse(401, "invalid_client", "Client authentication failed");
    }
    if (form.get("grant_type") !== "client_credentials") {
      return refuse(400, "unsupported_grant_type", "The grant type must be client_credentials");
    }
    if (form.get("scope") !== "all") return refuse(400, "invalid_scope", "The scope must be all");
    const token = secret();
    this.tokenExpiries.set(token, Date.now() + this.tokenLifetimeSeconds * 1000);
    return {
      status: 200,
      body: { access_token: token, token_type: "Bearer", expires_in: this.tokenLifetimeSeconds, scope: "all" },
    };
  }

  private verifySignature({ headers, method, url }: IncomingMessage, body: Buffer): void {
    const { applicationKey, applicationSecret, consumerKey } = this.credentials;
    const timestamp = headers["x-ovh-timestamp"];
    if (!headers["x-ovh-application"]) throw new ApiError(401, "You must login first");
    if (headers["x-ovh-application"] !== applicationKey) {
      throw new ApiError(403, "This application key is invalid", "INVALID_KEY");
    }
    if (!headers["x-ovh-consumer"]) throw new ApiError(401, "You must login first");
    if (headers["x-ovh-consumer"] !== consumerKey) {
      const { status, message, errorCode } = reportedReplies.badConsumerKey;
      throw new ApiError(status, message, errorCode);
    }
    const isTimely = Math.abs(Number(timestamp) - this.time()) <= this.behaviour.timestampToleranceSeconds;
    if (!isTimely) throw new ApiError(400, "Query out of time", "QUERY_TIME_OUT");
    const digest = createHash("sha1")
      .update(`${applicationSecret}+${consumerKey}+${method}+http://${headers.host}${url}+`)
      .update(body)
      .update(`+${timestamp}`)
      .digest("hex");
    if (headers["x-ovh-signature"] !== `$1$${digest}`)
      throw new ApiError(400, "Invalid signature", "INVALID_SIGNATURE");
  }
}
