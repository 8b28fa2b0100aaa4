/** Where a Secret lives. */
export interface SecretReference {
  /** The Secret's namespace. */
  readonly namespace: string;
  /** The Secret's name. */
  readonly name: string;
}
