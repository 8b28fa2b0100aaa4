import type { Labels, Selector } from "../model";

export function selects({ matchLabels = {}, matchExpressions = [] }: Selector, labels: Labels = {}): boolean {
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const isListed =
        operator === "In" || operator === "NotIn" ? values.includes(labels[key]) : Object.hasOwn(labels, key);
      return isListed === (operator === "In" || operator === "Exists");
    })
  );
}
