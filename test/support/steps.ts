/** Declares one test, and gives the function that adds its steps. Each step may need those before it. */
export function inOneTest(title: string, cloud: { forgetCalls(): void }) {
  const steps: [string, () => unknown][] = [];
  test(
    title,
    async () => {
      for (const [name, step] of steps) {
        cloud.forgetCalls();
        try {
          await step();
        } catch (cause) {
          throw new Error(`This step failed: ${name}`, { cause });
        }
      }
    },
    1_200_000,
  );
  return (name: string, step: () => unknown) => void steps.push([name, step]);
}
