import type { IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { Project } from "../cloud/project";
import { Refusal } from "../cloud/refusal";
import { Authentication, type AuthenticationMode } from "./authentication";
import { ApiError, errorAnswer, type Answer } from "./errors";
import { disturbanceOf, substituteAnswer } from "./fault-effects";
import { Faults, type Fault, type FaultKind } from "./faults";
import { checkAccessRules, iamRefusal, missingIamActions, type Permissions } from "./permissions";
import { cloudRoutes, detailsRoute, schemaRoute, timeRoute, tokenRoute } from "./routes";
import { describeSchema } from "./routes/project";

/** One call that the emulator received. */
export interface Call {
  readonly method: string;
  /** The path without `/1.0`, the project's prefix and the query, such as `/kube/<id>/reset`. */
  readonly path: string;
  /** The method and path template, such as `POST /kube/{kubeId}/reset`. */
  readonly route: string;
  readonly query: Record<string, string>;
  /** When it arrived, in milliseconds since the epoch. */
  readonly time: number;
  /** The JSON that was sent, if any. */
  body: unknown;
  /** The HTTP status: 0 until it is answered, and for good if the connection was cut. */
  status: number;
  /** The body of the answer: null for a void one. */
  reply: unknown;
  /** Whether the cloud accepted the call, whatever the caller was told. */
  tookEffect: boolean;
  /** The fault that struck it, if any. */
  fault?: FaultKind;
  /** How the caller authenticated, if it did. */
  authentication?: AuthenticationMode;
}

/** A call's place in the API. */
export interface Target extends Pick<Call, "method" | "path" | "route" | "query"> {
  readonly parameters: Record<string, string>;
}

function parseJson(bytes: Buffer): unknown {
  try {
    return bytes.length === 0 ? undefined : JSON.parse(bytes.toString());
  } catch {
    // No schema accepts text, so the route refuses it in its turn.
    return bytes.toString();
  }
}

/** What stands between a caller and the cloud: the record of calls, latency, faults, authentication and permissions. */
export class Gateway {
  readonly calls: Call[] = [];
  readonly faults = new Faults();
  readonly authentication: Authentication;
  permissions: Permissions = {};

  constructor(
    readonly project: Project,
    public latencyMs: number,
  ) {
    this.authentication = new Authentication(project.behaviour);
  }

  clearFaults(): void {
    this.faults.clear();
    this.authentication.clockDriftSeconds = 0;
    this.project.operations.recover();
  }

  async receive(target: Target, request: IncomingMessage): Promise<Answer> {
    const { parameters, ...place } = target;
    const call: Call = { ...place, time: Date.now(), body: undefined, status: 0, reply: undefined, tookEffect: false };
    this.calls.push(call);
    const bytes = await buffer(request);
    if (target.route !== tokenRoute) call.body = parseJson(bytes);
    if (this.latencyMs > 0) await sleep(this.latencyMs);

    const { behaviour } = this.project;
    const fault = this.faults.take(target.route);
    call.fault = fault?.kind;
    if (fault?.kind === "busy" && target.method !== "GET") this.faults.seemingBusy.add(parameters.kubeId);
    let answer = fault && substituteAnswer(fault, target.route, behaviour);
    if (!answer || fault?.afterEffect || fault?.kind === "lostReply") {
      const trueAnswer = await this.answer(target, call, request, bytes, fault).catch((error: unknown) =>
        errorAnswer(error, behaviour),
      );
      call.tookEffect = trueAnswer.status === 200;
      answer ??= trueAnswer;
    }
    call.status = answer.status;
    call.reply = answer.body;
    return answer;
  }

  /** Runs a route's handler, and returns a snapshot of its reply. */
  async execute({ route, parameters, query }: Target, body: unknown, fault?: Fault): Promise<unknown> {
    const { project } = this;
    const { behaviour } = project;
    if (!Object.hasOwn(cloudRoutes, route)) throw new Refusal("notFound", `Got an invalid (or empty) URL: ${route}`);
    if (!route.includes(" /dbaas/") && "serviceName" in parameters && parameters.serviceName !== project.serviceName) {
      throw new ApiError(behaviour.unknownProjectStatus, "This service does not exist");
    }
    const reply = await cloudRoutes[route]({
      project,
      behaviour,
      route,
      parameters,
      query,
      body,
      cluster: () => project.cluster(parameters.kubeId),
      start: (subject, steps) => {
        if (fault?.kind === "notFoundAfterCreate" && /^POST .*\/(kube|nodepool)$/.test(route)) {
          this.faults.hide(subject.id, fault.reads ?? 2);
        }
        project.operations.start(route, subject, steps, disturbanceOf(fault));
      },
    });
    return JSON.parse(JSON.stringify(reply ?? null));
  }

  private async answer(
    target: Target,
    call: Call,
    request: IncomingMessage,
    bytes: Buffer,
    fault?: Fault,
  ): Promise<Answer> {
    const { authentication } = this;
    if (fault?.kind === "clockDrift") authentication.clockDriftSeconds += fault.seconds ?? 3600;
    if (fault?.kind === "expiredToken") authentication.expireTokens();
    if (target.route === timeRoute) return { status: 200, body: authentication.time() };
    if (target.route === schemaRoute) return { status: 200, body: describeSchema(this.project.behaviour) };
    if (target.route === tokenRoute) return authentication.issueToken(request, bytes);

    call.authentication = authentication.verify(request, bytes);
    if (fault?.kind === "expiredToken" && call.authentication === "accessToken") throw authentication.badToken();
    if (target.route === detailsRoute) {
      const method = call.authentication === "oauth2" ? "oauth2_client_credentials" : "account";
      const allowedRoutes = (call.authentication === "applicationKey" && this.permissions.accessRules) || null;
      const unset = { allowedRoutes, description: null, roles: null, user: null };
      return { status: 200, body: { account: "emulator-ovh", method, identities: [], ...unset } };
    }
    if (call.authentication === "applicationKey") checkAccessRules(this.permissions, target.method, request.url ?? "");
    const missing = Object.hasOwn(cloudRoutes, target.route) ? missingIamActions(this.permissions, target.route) : [];
    if (missing.length > 0) return iamRefusal(missing);

    const hidden = Object.values(target.parameters).find((id) => this.faults.takeHidden(id));
    if (hidden) {
      call.fault ??= "notFoundAfterCreate";
      throw new Refusal("notFound", `${hidden} does not exist`);
    }
    const body = await this.execute(target, call.body, fault);
    const seemsBusy = target.route === "GET /kube/{kubeId}" && this.faults.seemingBusy.delete(target.parameters.kubeId);
    return { status: 200, body: seemsBusy ? { ...(body as object), status: "MAINTENANCE" } : body };
  }
}
