import { createService } from "../../lib/provider/provider";

test.each([
  ["shop [blue] [light_gray] [_red_] [reset]", "shop [ blue ] [ light_gray ] [ _red_ ] [ reset ]"],
  ["[name] [Blue] [0] [kubecreds:fires]", "[name] [Blue] [0] [kubecreds:fires]"],
])("a diagnostic shows %s as %s, which Terraform prints whole", async (name, shown) => {
  const service = createService();
  const expected = {
    diagnostics: [{ summary: expect.stringContaining(shown), detail: expect.stringContaining(shown) }],
  };
  expect(await service.planAction({ actionType: name } as any)).toMatchObject(expected);

  const emit = jest.fn();
  await service.invokeAction({ actionType: name } as any, emit);
  expect(emit.mock.calls).toMatchObject([[{ completed: expected }]]);
});
