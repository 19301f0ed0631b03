export const MAX_UNAUTHENTICATED = 200;

interface Connection {
  readonly address: string;
  destroy(): void;
}

/** The connections that have not signed in. A flood evicts its own connections, and never blocks a new client. */
export class UnauthenticatedConnections {
  readonly #connections = new Map<string, Connection>();

  add(id: string, connection: Connection): void {
    this.#connections.set(id, connection);
    if (this.#connections.size <= MAX_UNAUTHENTICATED) return;
    const groups = Map.groupBy(this.#connections, ([, { address }]) => address);
    const [oldest] = groups.values().reduce((most, group) => (group.length > most.length ? group : most));
    if (!oldest) return;
    this.remove(oldest[0]);
    oldest[1].destroy();
  }

  remove(id: string): void {
    this.#connections.delete(id);
  }
}
