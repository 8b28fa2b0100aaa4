/** `text` as one word of a shell command. */
export function shellWord(text: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/**
 * A resource's address, for a command in a message that Terraform prints. cdktf adds the construct's path, in brackets,
 * after each address that it recognises there. Quoting the name hides it from cdktf, and the shell drops the quotes.
 */
export function shellAddress(address: string): string {
  const [, type, name] = /^(\w+)\.([\w-]+)$/.exec(address) ?? [];
  return name ? `${type}.'${name}'` : shellWord(address);
}
