import { randomUUID } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono, type Context } from "hono";
import type { Behaviour } from "../behaviour";
import { errorAnswer, type Answer } from "./errors";
import { noAnswer } from "./fault-effects";
import type { Gateway, Target } from "./gateway";
import { isInProject, routes, tokenRoute } from "./routes";

const projectPrefix = "/cloud/project/{serviceName}";

/** Hands each request to `handle` with the route that it matches. One that matches none has its path as its route. */
function router<Bindings extends object>(
  handle: (target: Target, context: Context<{ Bindings: Bindings }>) => Promise<Response>,
): Hono<{ Bindings: Bindings }> {
  const app = new Hono<{ Bindings: Bindings }>();
  const handler = (route: string) => (context: Context<{ Bindings: Bindings }>) => {
    const { method } = context.req;
    const path = context.req.path.replace(/^\/(1\.0|v1)(\/cloud\/project\/[^/]+(?=\/))?/, "");
    const parameters = context.req.param() as Record<string, string>;
    const query = { ...context.req.query() };
    return handle({ method, path, route, parameters, query }, context);
  };
  for (const route of routes) {
    const [method, template] = route.split(" ");
    const pattern = (isInProject(template) ? projectPrefix + template : template).replace(/\{(\w+)\}/g, ":$1");
    app.on(method, route === tokenRoute ? [pattern] : [`/1.0${pattern}`, `/v1${pattern}`], handler(route));
  }
  return app.all("*", (context) => handler(`${context.req.method} ${context.req.path} (unknown)`)(context));
}

function encode({ body }: Answer, behaviour: Behaviour): { type: string; content: string } {
  if (typeof body === "string") return { type: "text/html", content: body };
  const isEmpty = body === null && behaviour.voidReply === "empty";
  return { type: "application/json; charset=utf-8", content: isEmpty ? "" : JSON.stringify(body) };
}

/** The OVH API, as clients reach it over HTTP. */
export function publicApp(gateway: Gateway): Hono<{ Bindings: HttpBindings }> {
  return router<HttpBindings>(async (target, { env: { incoming, outgoing } }) => {
    // Receiving fails only when the caller hangs up in mid-request.
    const answer = await gateway.receive(target, incoming).catch(() => noAnswer);
    if (answer === noAnswer) {
      incoming.socket.destroy();
    } else {
      const { type, content } = encode(answer, gateway.project.behaviour);
      const headers = { "Content-Type": type, "X-Ovh-Queryid": `EU.ext-1.emulator.${randomUUID()}`, ...answer.headers };
      outgoing.writeHead(answer.status, { ...headers, "Content-Length": Buffer.byteLength(content) }).end(content);
    }
    return RESPONSE_ALREADY_SENT;
  });
}

/** Calls the same routes from inside: unrecorded, unauthenticated and free of faults. */
export function directAccess(gateway: Gateway): <T>(method: string, path: string, body?: unknown) => Promise<T> {
  const { project } = gateway;
  const app = router<{ run(target: Target): void }>(async (target, context) => {
    context.env.run(target);
    return context.body(null);
  });
  return async <T>(method: string, path: string, body?: unknown) => {
    const prefix = isInProject(path) ? `/cloud/project/${project.serviceName}` : "";
    const target = await new Promise<Target>((run) => void app.request(`/1.0${prefix}${path}`, { method }, { run }));
    try {
      return (await gateway.execute(target, body === undefined ? body : JSON.parse(JSON.stringify(body)))) as T;
    } catch (cause) {
      const { status } = errorAnswer(cause, project.behaviour);
      throw Object.assign(new Error(`${method} ${path} gave ${status}: ${(cause as Error).message}`), { status });
    }
  };
}
