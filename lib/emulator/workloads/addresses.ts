/** Hands out the addresses of a /16 in turn. Nothing listens on them. */
export function addressesIn(prefix: string): () => string {
  let count = 0;
  return () => {
    const index = count++ % (256 * 254);
    return `${prefix}.${Math.floor(index / 254)}.${(index % 254) + 1}`;
  };
}
