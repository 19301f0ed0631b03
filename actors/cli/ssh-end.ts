// The commands that another computer's host runs here through SSH. Standard input and output carry packets.
import { Duplex } from "node:stream";
import { firstState } from "../../machines/client/link/watching.ts";
import { required } from "../../machines/effects.ts";
import { sshAdmission, SSH_MARK } from "../../machines/protocol/adding-remote-hosts.ts";
import { type ConnectionList, connections } from "../../machines/protocol/connections.ts";
import { network } from "../../machines/protocol/network.ts";
import type { Channel } from "../../transports/channel.ts";
import { dialFromNode } from "../../transports/node-socket.ts";
import { pair } from "../../transports/pair.ts";
import { only } from "../../transports/served.ts";
import { streamChannel } from "../../transports/stream.ts";
import { askToPair } from "../client/pair.ts";
import { realClock } from "../system/clock.ts";
import type { CliContext } from "./context.ts";
import { type ReachedHost, reachHost } from "./reach-host.ts";

const dialHost = ({ file }: ReachedHost): Channel => dialFromNode(`ws://127.0.0.1:${file.port}/link`);

function standardChannel(): Channel {
  process.stdout.write(SSH_MARK);
  return streamChannel(Duplex.from({ readable: process.stdin, writable: process.stdout }));
}

/** Connects the other host to this host's loopback listener, where it signs in as a paired device. */
export async function pipe(context: CliContext): Promise<void> {
  const reached = await reachHost(context);
  // Otherwise Settings → Connections would list the host token as in use.
  reached.hangUp();
  const [far, near] = [standardChannel(), dialHost(reached)];
  await new Promise<void>((closed) => {
    far.listen({ received: (packet) => near.send(packet, () => {}), closed });
    near.listen({ received: (packet) => far.send(packet, () => {}), closed });
  });
}

/** Makes a pairing link for the other host, and allows the one request that uses it. */
export async function admit(context: CliContext): Promise<void> {
  const reached = await reachHost(context);
  const { peer } = reached;
  const directory = only(sshAdmission, {
    identity: () => peer.ask(network, "identity", {}),
    async admit(names) {
      const { id, code } = await peer.ask(connections, "invite", {});
      const requestIn = ({ requests }: ConnectionList): string | undefined =>
        requests.find(({ link }) => link === id)?.id;
      const allowed = firstState(peer.watch(connections), requestIn).then((list) =>
        peer.ask(connections, "allow", { request: required(requestIn(list)) }),
      );
      const dial = (): Channel => dialHost(reached);
      const granted = askToPair({ ...names, code, dial, showDigits: () => {}, clock: realClock });
      return (await Promise.all([granted, allowed]))[0];
    },
  });
  await new Promise((closed) => pair(standardChannel(), { directory, closed }));
}
