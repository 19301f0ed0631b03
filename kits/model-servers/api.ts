/** Escapes text for Pi's files, where `$NAME` is a variable and a value that starts with `!` is a command. */
export function asPiText(text: string): string {
  return text.replaceAll(/\$|^!/g, (sign) => `$${sign}`);
}
