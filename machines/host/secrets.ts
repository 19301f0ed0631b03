/** Anything shorter, such as a region or a placeholder, is not a secret, and redacting it would hide parts of words. */
const SHORTEST_SECRET = 8;

export function withoutSecrets(text: string, secrets: readonly (string | undefined)[]): string {
  const real = secrets.filter((secret) => secret !== undefined).filter(({ length }) => length >= SHORTEST_SECRET);
  return real.reduce((left, secret) => left.replaceAll(secret, "•••"), text);
}
