import { Hono } from "hono";
import { bearerAuth } from "hono/bearer-auth";
import { HTTPException } from "hono/http-exception";
import { changeBehaviour } from "../behaviour";
import type { FailingImages } from "../workloads/failing-images";
import type { Gateway } from "./gateway";
import { parsePermissions } from "./permissions";

/** The emulator's own controls, for tests in another process or language. They take its access token. */
export function controlApp(gateway: Gateway, failingImages: FailingImages): Hono {
  const { behaviour, operations } = gateway.project;
  return new Hono()
    .use(bearerAuth({ token: gateway.authentication.credentials.accessToken }))
    .post("/faults", async (context) => {
      gateway.faults.inject(await context.req.json());
      return context.body(null, 204);
    })
    .delete("/faults", (context) => {
      gateway.clearFaults();
      return context.body(null, 204);
    })
    .get("/behaviour", (context) => context.json(behaviour))
    .patch("/behaviour", async (context) => {
      changeBehaviour(behaviour, await context.req.json());
      return context.json(behaviour);
    })
    .put("/failing-images", async (context) => {
      failingImages.names = await context.req.json();
      return context.body(null, 204);
    })
    .put("/permissions", async (context) => {
      gateway.permissions = parsePermissions(await context.req.json());
      return context.body(null, 204);
    })
    .post("/clusters/:id/add-on-upgrades", async (context) => {
      await gateway.project.cluster(context.req.param("id")).upgradeAddOns();
      return context.body(null, 204);
    })
    .post("/patch-releases", (context) => {
      gateway.project.latestPatch++;
      return context.body(null, 204);
    })
    .get("/calls", (context) => context.json<object>(gateway.calls))
    .get("/settled", async (context) => {
      await operations.settled();
      return context.body(null, 204);
    })
    .onError((error, context) =>
      error instanceof HTTPException ? error.getResponse() : context.json({ message: error.message }, 400),
    );
}
