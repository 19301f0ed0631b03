const printed = new Set<string>();

/**
 * For a failure in a worker that can repeat with every event. It prints each message the first time only, and what a
 * worker prints goes to the host's log.
 */
export function printOnce(message: string, error: unknown): void {
  if (printed.has(message)) return;
  printed.add(message);
  console.error(`${message}:`, error);
}
