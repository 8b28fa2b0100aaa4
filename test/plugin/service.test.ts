import fc from "fast-check";
import { decodeFields, encodeFields } from "../../lib/plugin/codec";
import { list, map, number, object, optional, string } from "../../lib/plugin/schema";
import { UNKNOWN } from "../../lib/plugin/values";
import { createService } from "../../lib/provider/provider";

const json = (value: object) => ({ json: Buffer.from(JSON.stringify(value)) });

test("null, unknown and known values stay distinct on the wire, at any depth", () => {
  const attributes = {
    ratio: optional(number, ""),
    labels: optional(map(string), ""),
    items: optional(list(object({ name: optional(string, "") })), ""),
  };
  const maybe = (known: fc.Arbitrary<unknown>) => fc.oneof(fc.constant(null), fc.constant(UNKNOWN), known);
  const text = maybe(fc.string({ unit: "grapheme" }));
  const fields = fc.record({
    ratio: maybe(fc.integer().map((thousandths) => thousandths / 1000)),
    labels: maybe(fc.dictionary(fc.stringMatching(/^[a-z./-]+$/), text)),
    items: maybe(fc.array(maybe(fc.record({ name: text })))),
  });
  fc.assert(
    fc.property(fields, (value) => expect(decodeFields(attributes, encodeFields(attributes, value))).toEqual(value)),
    { seed: 1 },
  );
});

test("state from a later release is refused", async () => {
  const request = { typeName: "ovhkube_cluster", version: 1, rawState: json({ id: "abc" }) };
  const { diagnostics, upgradedState } = await createService().upgradeResourceState(request);
  expect(diagnostics).toMatchObject([{ detail: expect.stringContaining("A newer release of this provider wrote it") }]);
  expect(upgradedState).toBeUndefined();
});

test("a move between unrelated types is refused", async () => {
  const { diagnostics } = await createService().moveResourceState({
    sourceTypeName: "ovh_cloud_project_kube_nodepool",
    targetTypeName: "ovhkube_cluster",
    sourceState: json({ id: "abc" }),
  } as any);
  expect(diagnostics).toMatchObject([{ detail: expect.stringContaining("takes over only ovh_cloud_project_kube,") }]);
});

test("an exception in a handler becomes a diagnostic", async () => {
  const request = { typeName: "ovhkube_cluster", version: 0, rawState: { json: Buffer.from("{") } };
  const { diagnostics } = await createService().upgradeResourceState(request);
  expect(diagnostics).toMatchObject([
    { summary: "Cannot open the state of ovhkube_cluster", detail: expect.stringContaining("JSON") },
  ]);
});
